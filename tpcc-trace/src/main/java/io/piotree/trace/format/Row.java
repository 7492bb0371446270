package io.piotree.trace.format;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.model.Bound;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.RowLiteral;
import io.piotree.trace.support.BadInputException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The six fields of one operation, in the order of {@link Header#NAMES}. */
record Row(List<String> fields, long line) {
    static final String ABOVE = ">";
    static final String BELOW = "<";

    private static final int OP = 0;
    private static final int INDEX = 1;
    private static final int KEY = 2;
    private static final int TO = 3;
    private static final int VALUE = 4;
    private static final int ROWS = 5;

    private static final Pattern TID = Pattern.compile("\\( *([0-9]{1,10}) *, *([0-9]{1,5}) *\\)");
    private static final long MAX_BLOCK = 0xffff_ffffL;
    private static final int MAX_OFFSET = 0xffff;

    /** Tools that read a column with gaps as floating point write 3 as 3.0. But 3.000 may mean thousands. */
    private static final Pattern COUNT = Pattern.compile("([0-9]{1,18})(?:\\.00?)?");

    Kind kind() {
        Kind kind = Kind.find(fields.get(OP));
        if (kind == null) {
            throw new BadInputException(
                    quote(fields.get(OP)) + " is not an op: use load, insert, delete, search, range or rrange");
        }
        return kind;
    }

    String indexName() {
        return IndexNames.unescape(required(INDEX));
    }

    /** The columns of each key or bound that it has. */
    List<List<@Nullable String>> keys() {
        return Stream.of(literal(KEY, ABOVE), literal(TO, BELOW))
                .filter(literal -> !literal.isEmpty())
                .map(RowLiteral::parse)
                .toList();
    }

    Operation operation(IndexDefinition index) {
        Kind kind = kind();
        if (!kind.isRead()) {
            List<@Nullable String> key = RowLiteral.parse(required(KEY));
            requireEmpty(TO);
            requireEmpty(ROWS);
            return new Operation.Write(kind, index.id(), Keys.entry(index, key, tid()), line);
        }
        Bound from = bound(index, KEY, kind == Kind.SEARCH ? "" : ABOVE);
        if (kind == Kind.SEARCH) {
            requireEmpty(TO);
        }
        Bound to = kind == Kind.SEARCH ? from : bound(index, TO, BELOW);
        requireEmpty(VALUE);
        return new Operation.Read(kind, index.id(), from, to, rows(), line);
    }

    private Bound bound(IndexDefinition index, int field, String sign) {
        if (fields.get(field).isEmpty()) {
            return Bound.NONE;
        }
        String literal = literal(field, sign);
        return new Bound(Keys.prefix(index, RowLiteral.parse(literal)), !literal.equals(fields.get(field)));
    }

    private String literal(int field, String sign) {
        String text = fields.get(field);
        return text.startsWith(sign + "(") ? text.substring(sign.length()) : text;
    }

    private long tid() {
        Matcher tid = TID.matcher(required(VALUE));
        if (tid.matches()) {
            long block = Long.parseLong(tid.group(1));
            int offset = Integer.parseInt(tid.group(2));
            if (block <= MAX_BLOCK && offset <= MAX_OFFSET) {
                return Keys.tid(block, offset);
            }
        }
        throw new BadInputException(quote(fields.get(VALUE)) + " is not a TID: write (block,offset), at most ("
                + MAX_BLOCK + "," + MAX_OFFSET + ")");
    }

    private long rows() {
        Matcher count = COUNT.matcher(required(ROWS));
        if (!count.matches()) {
            throw new BadInputException(
                    "rows must be a whole number of at most 18 digits, not " + quote(fields.get(ROWS)));
        }
        return Long.parseLong(count.group(1));
    }

    private String required(int field) {
        if (fields.get(field).isEmpty()) {
            throw new BadInputException(kind().label() + " needs the field '" + Header.NAMES.get(field) + "'");
        }
        return fields.get(field);
    }

    // A value where none belongs usually means that the fields have shifted.
    private void requireEmpty(int field) {
        if (!fields.get(field).isEmpty()) {
            throw new BadInputException(kind().label() + " takes no '" + Header.NAMES.get(field) + "', but has "
                    + quote(fields.get(field)));
        }
    }
}
