package io.piotree.kafka.state;

import io.piotree.KeyRange;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys from one up to another, or with null to the end. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Span(byte[] low, byte @Nullable [] high) {
    public static final Span ALL = new Span(new byte[0], null);

    /** The next key after any is itself with a zero added. */
    public static Span inclusive(byte[] low, byte[] last) {
        return new Span(low, Arrays.copyOf(last, last.length + 1));
    }

    public static Span prefix(byte[] prefix) {
        int length = prefix.length;
        while (length > 0 && prefix[length - 1] == (byte) 0xff) {
            length--;
        }
        byte[] high = Arrays.copyOf(prefix, length);
        if (length > 0) {
            high[length - 1]++;
        }
        return new Span(prefix, length == 0 ? null : high);
    }

    KeyRange range() {
        return high == null ? KeyRange.from(low) : KeyRange.between(low, high);
    }

    boolean startsAfter(byte[] key) {
        return Arrays.compareUnsigned(key, low) < 0;
    }

    boolean endsBefore(byte[] key) {
        return high != null && Arrays.compareUnsigned(key, high) >= 0;
    }
}
