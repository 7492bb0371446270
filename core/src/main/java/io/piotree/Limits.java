package io.piotree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.piotree.recovery.Operation;
import io.piotree.storage.OutsideValue;
import java.util.List;

/** Refuses what is too large, by name. */
final class Limits {
    private static final int MAX_NAME = 255;

    private Limits() {}

    static byte[] key(byte[] key) {
        requireNonNull(key, "key");
        check("key", key.length, Operation.MAX_KEY, "64 KiB");
        return key;
    }

    static byte[][] keys(List<byte[]> keys) {
        byte[][] checked = keys.toArray(new byte[0][]);
        for (byte[] key : checked) {
            key(key);
        }
        return checked;
    }

    static byte[] value(byte[] value) {
        requireNonNull(value, "value");
        check("value", value.length, OutsideValue.MAX_LENGTH, "256 MiB");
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
