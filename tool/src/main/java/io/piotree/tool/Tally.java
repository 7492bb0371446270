package io.piotree.tool;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;

/** Counts and hashes a run of entries. */
final class Tally {
    record Total(long count, String hash) {}

    private final MessageDigest digest;
    private final ByteBuffer header = ByteBuffer.allocate(2 * Integer.BYTES + Long.BYTES);
    private long count;

    Tally() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JVM has it", e);
        }
    }

    void add(byte[] key, byte[] value, Optional<Instant> expiry) {
        // With the lengths, no other run has the same bytes.
        header.clear().putInt(key.length).putInt(value.length);
        header.putLong(expiry.map(Instant::toEpochMilli).orElse(0L));
        digest.update(header.flip());
        digest.update(key);
        digest.update(value);
        count++;
    }

    /** Call it once, at the end. */
    Total total() {
        return new Total(count, HexFormat.of().formatHex(digest.digest()));
    }
}
