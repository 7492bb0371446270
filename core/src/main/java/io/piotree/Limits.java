package io.piotree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.piotree.entry.History;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Refuses what is too large, by name. */
final class Limits {
    private static final int MAX_NAME = 255;

    private Limits() {}

    static byte[] key(byte[] key) {
        requireNonNull(key, "key");
        check("key", key.length, Operation.MAX_KEY, "64 KiB");
        return key;
    }

    /** A key that is only looked for may be of any length. */
    static byte[][] soughtKeys(List<byte[]> keys) {
        byte[][] checked = keys.toArray(new byte[0][]);
        for (byte[] key : checked) {
            requireNonNull(key, "key");
        }
        return checked;
    }

    /** In whole milliseconds, rounded up; {@link Tag#NEVER} for one of thousands of years. */
    static long timeToLive(Duration duration) {
        if (requireNonNull(duration, "timeToLive").isNegative() || duration.isZero()) {
            throw new IllegalArgumentException("a time to live must be positive, not " + duration);
        }
        return duration.toSeconds() >= Tag.NEVER / 1000
                ? Tag.NEVER
                : duration.plusNanos(999_999).toMillis();
    }

    static Optional<Instant> instantOf(long expiry) {
        return expiry == Tag.NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(expiry));
    }

    static byte[] value(byte[] value) {
        requireNonNull(value, "value");
        check("value", value.length, History.LONGEST_VALUE, "256 MiB");
        return value;
    }

    static String treeName(String name) {
        requireNonNull(name, "name");
        if (name.isEmpty() || !UTF_8.newEncoder().canEncode(name)) {
            throw new IllegalArgumentException("a tree's name must be well-formed Unicode, and not empty");
        }
        check("tree name", name.getBytes(UTF_8).length, MAX_NAME, "in UTF-8");
        return name;
    }

    private static void check(String what, long bytes, long limit, String note) {
        if (bytes > limit) {
            throw new IllegalArgumentException(
                    "a " + what + " of " + bytes + " bytes is over the limit of " + limit + " bytes (" + note + ")");
        }
    }
}
