package io.piotree.cipher;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a data key gives, one for each salt. A process encrypts only under salts that it has drawn itself, and
 * counts its nonces in memory. So nothing on the disk says what has been used, and no crash, restore or copy can take
 * that back. Safe across threads.
 */
final class Subkeys {
    static final int SALT = 12;
    private static final long NONCES_A_SALT = 1L << Integer.SIZE;
    private static final int CACHED = 1024;

    /** A key, and the salt that it was derived for. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Subkey(byte[] salt, SecretKey key) {}

    /** A nonce that has not been used with this key. */
    record Fresh(Subkey subkey, int count) {}

    private record Current(Subkey subkey, AtomicLong used) {}

    private final SecretKey dataKey;
    private final SecureRandom random;
    private final long noncesASalt;
    /** By the start of their salts. A race only derives one twice. */
    private final AtomicReferenceArray<@Nullable Subkey> cached = new AtomicReferenceArray<>(CACHED);

    private volatile Current current;

    Subkeys(byte[] dataKey, SecureRandom random) {
        this(dataKey, random, NONCES_A_SALT);
    }

    Subkeys(byte[] dataKey, SecureRandom random, long noncesASalt) {
        this.dataKey = new SecretKeySpec(dataKey, "HmacSHA256");
        this.random = random;
        this.noncesASalt = noncesASalt;
        this.current = draw(this.dataKey, random);
    }

    Fresh next() {
        while (true) {
            Current own = current;
            long count = own.used().getAndIncrement();
            if (count < noncesASalt) {
                return new Fresh(own.subkey(), (int) count);
            }
            current = draw(dataKey, random);
        }
    }

    /** The key for the salt that starts at this offset. */
    SecretKey at(byte[] bytes, int offset) {
        int slot = ByteBuffer.wrap(bytes).getInt(offset) & (CACHED - 1);
        Subkey found = cached.get(slot);
        if (found == null || !Arrays.equals(found.salt(), 0, SALT, bytes, offset, offset + SALT)) {
            found = derive(dataKey, Arrays.copyOfRange(bytes, offset, offset + SALT));
            cached.set(slot, found);
        }
        return found.key();
    }

    private static Current draw(SecretKey dataKey, SecureRandom random) {
        byte[] salt = new byte[SALT];
        random.nextBytes(salt);
        return new Current(derive(dataKey, salt), new AtomicLong());
    }

    /** One block of HKDF-Expand. */
    private static Subkey derive(SecretKey dataKey, byte[] salt) {
        try {
            Mac hmac = Mac.getInstance(dataKey.getAlgorithm());
            hmac.init(dataKey);
            hmac.update(salt);
            return new Subkey(salt, new SecretKeySpec(hmac.doFinal(new byte[] {1}), "AES"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM's HMAC-SHA256 has failed: " + e.getMessage(), e);
        }
    }
}
