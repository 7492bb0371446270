package io.piotree.trace.model;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.support.BadInputException;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The store's keys: an index's columns, then a TID, so that unsigned byte order is the index's order. The encoding of
 * the leading columns is a prefix of exactly those keys that have them.
 *
 * <p>A TID is held as block x 65536 + offset.
 */
public final class Keys {
    /** The store's limit. */
    public static final int MAX_LENGTH = 2048;

    public static final int TID_BYTES = 6;

    private Keys() {}

    public static long tid(long block, int offset) {
        return (block << Short.SIZE) | offset;
    }

    /** As PostgreSQL writes it. */
    public static String tidLiteral(long tid) {
        return "(" + (tid >>> Short.SIZE) + "," + (tid & 0xffff) + ")";
    }

    /** Encodes the index's leading columns, as many as there are values. */
    public static byte[] prefix(IndexDefinition index, List<@Nullable String> values) {
        if (values.size() > index.columns().size()) {
            throw wrongWidth(index, values.size());
        }
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        for (int i = 0; i < values.size(); i++) {
            key.writeBytes(index.columns().get(i).encode(values.get(i)));
        }
        int length = key.size() + TID_BYTES;
        if (length > MAX_LENGTH) {
            throw new BadInputException(
                    "the key takes " + length + " bytes when encoded with a TID, over the limit of " + MAX_LENGTH);
        }
        return key.toByteArray();
    }

    public static byte[] entry(IndexDefinition index, List<@Nullable String> values, long tid) {
        if (values.size() != index.columns().size()) {
            throw wrongWidth(index, values.size());
        }
        byte[] columns = prefix(index, values);
        return ByteBuffer.allocate(columns.length + TID_BYTES)
                .put(columns)
                .putInt((int) (tid >>> Short.SIZE))
                .putShort((short) tid)
                .array();
    }

    /** The inverse of {@link #prefix}. It refuses bytes that no values give. */
    public static List<@Nullable String> valuesOfPrefix(IndexDefinition index, byte[] prefix) {
        List<@Nullable String> values = new ArrayList<>();
        try {
            for (ByteBuffer in = ByteBuffer.wrap(prefix); in.hasRemaining(); ) {
                values.add(index.columns().get(values.size()).decode(in));
            }
            if (Arrays.equals(prefix(index, values), prefix)) {
                return values;
            }
        } catch (BufferUnderflowException | IndexOutOfBoundsException | NumberFormatException e) {
            throw misfit(index);
        }
        throw misfit(index);
    }

    public static List<@Nullable String> valuesOfEntry(IndexDefinition index, byte[] entry) {
        List<@Nullable String> values = valuesOfPrefix(index, Arrays.copyOf(entry, entry.length - TID_BYTES));
        if (values.size() != index.columns().size()) {
            throw wrongWidth(index, values.size());
        }
        return values;
    }

    public static long tidOf(byte[] entry) {
        long tid = 0;
        for (int i = entry.length - TID_BYTES; i < entry.length; i++) {
            tid = (tid << Byte.SIZE) | Byte.toUnsignedInt(entry[i]);
        }
        return tid;
    }

    static void invert(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
    }

    /** A copy of what the buffer has left, which does not move it. */
    static ByteBuffer remainder(ByteBuffer in, boolean inverted) {
        byte[] rest = new byte[in.remaining()];
        in.get(in.position(), rest);
        if (inverted) {
            invert(rest);
        }
        return ByteBuffer.wrap(rest);
    }

    private static BadInputException misfit(IndexDefinition index) {
        return new BadInputException("a key does not fit the columns of the index " + quote(index.name()));
    }

    private static BadInputException wrongWidth(IndexDefinition index, int width) {
        return new BadInputException("the index " + quote(index.name()) + " has "
                + index.columns().size() + " column(s), but the key has " + width);
    }
}
