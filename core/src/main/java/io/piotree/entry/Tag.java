package io.piotree.entry;

import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.util.Arrays;
import java.util.List;

/**
 * What ends the stored value of an entry that is more than a put. The bytes before it are the <i>payload</i>, or for an
 * outside value the reference to that.
 *
 * <pre>
 * u48 when it expires, in milliseconds; u8 what the payload holds
 * </pre>
 */
public final class Tag {
    public static final int BYTES = 7;

    /** The expiry of an entry that has none. One that is absent counts as having expired at 0. */
    public static final long NEVER = (1L << 48) - 1;

    private static final int LONGEST_REFERENCE = 16;

    /** The order is part of the format. */
    public enum Holds {
        VALUE,
        /** {@link Operands}, which apply to whatever the key had before. A tree's leaves never have these. */
        OPERANDS,
        /** A {@link History} that the merger could not fold. */
        HISTORY
    }

    private static final List<Holds> BY_CODE = List.of(Holds.values());

    private Tag() {}

    /** A put, with a tag only if it expires. */
    public static Operation put(int tree, byte[] key, byte[] value, long expiry) {
        return expiry == NEVER
                ? Operation.put(tree, key, value)
                : new Operation(Kind.TAGGED, tree, key, after(value, Holds.VALUE, expiry));
    }

    /** When something expires that starts at this time. A time to live of 0 is none. */
    public static long expiry(long time, long timeToLive) {
        return timeToLive == 0 ? NEVER : Math.min(NEVER, time + timeToLive);
    }

    public static byte[] after(byte[] payload, Holds holds, long time) {
        byte[] stored = Arrays.copyOf(payload, payload.length + BYTES);
        write(stored, stored.length, holds, time);
        return stored;
    }

    /** Writes one that ends here. */
    @SuppressWarnings("EnumOrdinal")
    public static void write(byte[] bytes, int end, Holds holds, long time) {
        Bytes.putU48(bytes, end - BYTES, time);
        bytes[end - 1] = (byte) holds.ordinal();
    }

    /** The length of the tag that a stored value of this kind and length has. */
    public static int lengthOn(int kind, int length) {
        return kind == Kind.TAGGED.code() || (kind == Kind.PUT_OUTSIDE.code() && length > LONGEST_REFERENCE)
                ? BYTES
                : 0;
    }

    /** Whether a stored value that ends here has room for its tag, and that is of a known kind. Nothing else checks. */
    public static boolean isPossible(int kind, byte[] bytes, int end, int length) {
        return lengthOn(kind, length) == 0 || (length >= BYTES && (bytes[end - 1] & 0xff) < BY_CODE.size());
    }

    public static boolean isOperands(Operation operation) {
        return operation.kind() == Kind.TAGGED && isOperands(operation.value()[operation.value().length - 1]);
    }

    /** Takes a tag's last byte. */
    @SuppressWarnings("EnumOrdinal")
    public static boolean isOperands(byte last) {
        return last == Holds.OPERANDS.ordinal();
    }

    // These two take where a tag ends.

    static Holds holdsAt(byte[] bytes, int end) {
        return BY_CODE.get(bytes[end - 1]);
    }

    static long expiryAt(byte[] bytes, int end) {
        return isOperands(bytes[end - 1]) ? NEVER : Bytes.getU48(bytes, end - BYTES);
    }
}
