package io.piotree.trace.model;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.support.BadInputException;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One column of an index, and how its values and NULL are put in its order.
 *
 * <p>DESC inverts the bytes. NULL must sort beyond every value at no cost to the usual ones, so the first bytes 00 and
 * FF are followed by a byte that says whether a value goes on. NULL is then 00 01 or FF 02.
 */
public record Column(ColumnType type, boolean descending, boolean nullsFirst) {
    private static final Pattern FORM =
            Pattern.compile("(\\S+)(?: +(?:asc|(desc)))?(?: +nulls +(first|last))?", Pattern.CASE_INSENSITIVE);

    /** Ascending with NULLs last, as in PostgreSQL. */
    public static Column of(ColumnType type) {
        return new Column(type, false, false);
    }

    /** Reads what {@link #toString} writes. As in SQL, NULLs come first in a DESC column unless it says otherwise. */
    public static Column parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw new BadInputException(
                    quote(text.strip()) + " is not a column: write TYPE [desc] [nulls first|nulls last]");
        }
        boolean descending = parts.group(2) != null;
        boolean nullsFirst =
                parts.group(3) == null ? descending : parts.group(3).equalsIgnoreCase("first");
        return new Column(ColumnType.named(parts.group(1)), descending, nullsFirst);
    }

    public byte[] encode(@Nullable String value) {
        if (value == null) {
            return nullsFirst ? new byte[] {0, 1} : new byte[] {-1, 2};
        }
        byte[] bytes = type.encode(value);
        if (descending) {
            Keys.invert(bytes);
        }
        if (!isEdge(bytes[0])) {
            return bytes;
        }
        return ByteBuffer.allocate(bytes.length + 1)
                .put(bytes[0])
                .put(valueMark(bytes[0]))
                .put(bytes, 1, bytes.length - 1)
                .array();
    }

    @Nullable
    String decode(ByteBuffer in) {
        byte first = in.get();
        if (isEdge(first) && in.get() != valueMark(first)) {
            return null;
        }
        // The first byte takes the place of the last one read, so that the value is in one piece.
        ByteBuffer rest = Keys.remainder(in.position(in.position() - 1), descending);
        String value = type.decode(rest.put(0, (byte) (descending ? ~first : first)));
        in.position(in.position() + rest.position());
        return value;
    }

    private static boolean isEdge(byte first) {
        return first == 0 || first == -1;
    }

    private static byte valueMark(byte edge) {
        return (byte) (edge == 0 ? 2 : 1);
    }

    @Override
    public String toString() {
        return type.label()
                + (descending ? " desc" : "")
                + (nullsFirst == descending ? "" : nullsFirst ? " nulls first" : " nulls last");
    }
}
