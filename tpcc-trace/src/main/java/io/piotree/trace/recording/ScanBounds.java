package io.piotree.trace.recording;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.model.Bound;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.RowLiteral;
import io.piotree.trace.support.BadInputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The bounds of a scan, from its conditions: equalities on the leading columns, then inequalities on the next. A
 * condition that bounds cannot express is left out. That only widens them, so the scan's rows are still there to find.
 */
final class ScanBounds {
    // The strategy numbers of nbtree, and the module's own for IS NOT NULL.
    private static final int LESS = 1;
    private static final int EQUAL = 3;
    private static final int GREATER = 5;
    private static final int NOT_NULL = 6;

    private static final Pattern QUAL = Pattern.compile("([1-9][0-9]?) ([1-6]) (.*)", Pattern.DOTALL);

    /** With several values, it compares the columns from this one on as a row. */
    private record Qual(int column, int strategy, List<@Nullable String> values) {}

    private final RecordedIndex index;
    private final List<@Nullable String> equal = new ArrayList<>();
    private Bound from = Bound.NONE;
    private Bound to = Bound.NONE;
    private boolean widened;

    ScanBounds(RecordedIndex index, List<String> fields) {
        this.index = index;
        List<Qual> quals = fields.stream()
                .filter(field -> !field.equals("?"))
                .map(this::parse)
                .toList();
        widened = quals.size() < fields.size();
        for (int column = 0; column == equal.size(); column++) {
            for (Qual qual : quals) {
                if (qual.column() == column && column == equal.size() && qual.strategy() == EQUAL) {
                    addEquality(qual);
                }
            }
        }
        quals.forEach(this::narrow);
    }

    boolean isWidened() {
        return widened;
    }

    /** A search gives every column. A scan of a prefix is a range, as it is to the server. */
    Operation.Read read(boolean backward, long rows) {
        boolean search = equal.size() == index.attributes().size();
        return new Operation.Read(backward ? Kind.RRANGE : search ? Kind.SEARCH : Kind.RANGE, 0, from, to, rows, 0);
    }

    private Qual parse(String field) {
        Matcher parts = QUAL.matcher(field);
        if (parts.matches()) {
            Qual qual = new Qual(
                    Integer.parseInt(parts.group(1)) - 1,
                    Integer.parseInt(parts.group(2)),
                    RowLiteral.parse(parts.group(3)));
            if (qual.column() + qual.values().size() <= index.attributes().size()) {
                return qual;
            }
        }
        throw new BadInputException(quote(field) + " is not a condition on " + quote(index.name()));
    }

    private void addEquality(Qual qual) {
        Bound bound = bound(qual.values(), false);
        if (bound != null) {
            equal.addAll(qual.values());
            from = bound;
            to = bound;
        }
    }

    private void narrow(Qual qual) {
        RecordedIndex.Attribute attribute = index.attributes().get(qual.column());
        if (qual.column() < equal.size()) {
            widened |= qual.values().size() > 1;
        } else if (qual.column() > equal.size() || qual.strategy() == EQUAL) {
            widened |= qual.strategy() != NOT_NULL || attribute.nullable();
        } else {
            if (attribute.nullable()) {
                // No comparison is true of NULL.
                tighten(attribute.column().nullsFirst(), bound(Collections.singletonList(null), true));
            }
            if (qual.strategy() != NOT_NULL) {
                addInequality(qual, attribute.column().descending());
            }
        }
    }

    private void addInequality(Qual qual, boolean descending) {
        int usable = 0;
        for (; usable < qual.values().size(); usable++) {
            RecordedIndex.Attribute attribute = index.attributes().get(qual.column() + usable);
            if (attribute.collated() || attribute.column().descending() != descending) {
                break;
            }
            widened |= usable > 0 && attribute.nullable();
        }
        boolean whole = usable == qual.values().size();
        widened |= !whole;
        boolean exclusive = whole && (qual.strategy() == LESS || qual.strategy() == GREATER);
        tighten((qual.strategy() > EQUAL) != descending, bound(qual.values().subList(0, usable), exclusive));
    }

    private void tighten(boolean lower, @Nullable Bound bound) {
        if (bound == null || bound.isNone()) {
            return;
        }
        if (lower && Arrays.compareUnsigned(bound.low(), from.low()) > 0) {
            from = bound;
        } else if (!lower && (to.isNone() || Arrays.compareUnsigned(bound.end(), to.end()) < 0)) {
            to = bound;
        }
    }

    /** The equalities and then these values, or null if they are not of the columns' types, as 2^40 is not an int4. */
    private @Nullable Bound bound(List<@Nullable String> values, boolean exclusive) {
        List<@Nullable String> all = new ArrayList<>(equal);
        all.addAll(values);
        try {
            return new Bound(Keys.prefix(index.layout(), all), exclusive);
        } catch (BadInputException e) {
            widened = true;
            return null;
        }
    }
}
