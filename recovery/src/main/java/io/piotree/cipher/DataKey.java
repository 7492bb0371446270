package io.piotree.cipher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * AES-256-GCM under a store's own random key. The user's key encrypts only that, and so can change.
 *
 * <pre>
 * a message:      12 bytes of salt, u32 count, the ciphertext, 16 bytes of tag
 * a wrapped key:  12 random bytes of nonce, the data key's ciphertext, 16 bytes of tag
 * </pre>
 *
 * A message's key is the {@linkplain Subkeys salt's}, and its nonce is its count and eight zeros.
 */
final class DataKey {
    private static final int BYTES = 32;
    private static final int WRAPPED = Gcm.NONCE + BYTES + Gcm.TAG;
    private static final int HEADER = Subkeys.SALT + Integer.BYTES;
    static final int OVERHEAD = HEADER + Gcm.TAG;
    private static final byte[] WRAPPING = "piotree data key".getBytes(UTF_8);

    private final SecureRandom random = new SecureRandom();
    private final Gcm gcm = new Gcm();
    private final byte[] key;
    private final byte[] wrapped;
    private final Subkeys subkeys;

    private DataKey(byte[] key, byte[] wrapped) {
        this.key = key;
        this.wrapped = wrapped;
        this.subkeys = new Subkeys(key, random);
    }

    static DataKey generate(SecretKey usersKey) {
        byte[] key = new byte[BYTES];
        new SecureRandom().nextBytes(key);
        return wrap(key, usersKey);
    }

    /** The user's key has a cipher of its own, since it may belong to another provider. */
    private static DataKey wrap(byte[] key, SecretKey usersKey) {
        byte[] nonce = new byte[Gcm.NONCE];
        new SecureRandom().nextBytes(nonce);
        byte[] wrapped = Arrays.copyOf(nonce, WRAPPED);
        new Gcm().encrypt(usersKey, nonce, WRAPPING, key, 0, BYTES, wrapped, Gcm.NONCE);
        return new DataKey(key, wrapped);
    }

    /** Null if it is under another key. */
    static @Nullable DataKey unwrap(byte[] wrapped, SecretKey usersKey) {
        byte[] key = new byte[BYTES];
        byte[] nonce = Arrays.copyOf(wrapped, Gcm.NONCE);
        return wrapped.length == WRAPPED
                        && new Gcm().decrypt(usersKey, nonce, WRAPPING, wrapped, Gcm.NONCE, BYTES + Gcm.TAG, key, 0)
                ? new DataKey(key, wrapped.clone())
                : null;
    }

    byte[] wrapped() {
        return wrapped.clone();
    }

    DataKey under(SecretKey usersKey) {
        return wrap(key, usersKey);
    }

    DataKey wrappedAs(byte[] other) {
        return new DataKey(key, other.clone());
    }

    void encrypt(byte[] context, byte[] plain, int from, int length, byte[] into, int at) {
        Subkeys.Fresh fresh = subkeys.next();
        byte[] nonce = new byte[Gcm.NONCE];
        ByteBuffer.wrap(nonce).order(ByteOrder.LITTLE_ENDIAN).putInt(fresh.count());
        gcm.encrypt(fresh.subkey().key(), nonce, context, plain, from, length, into, at + HEADER);
        System.arraycopy(fresh.subkey().salt(), 0, into, at, Subkeys.SALT);
        System.arraycopy(nonce, 0, into, at + Subkeys.SALT, Integer.BYTES);
    }

    boolean decrypt(byte[] context, byte[] stored, int from, int length, byte[] into, int at) {
        if (length < OVERHEAD) {
            return false;
        }
        byte[] nonce = new byte[Gcm.NONCE];
        System.arraycopy(stored, from + Subkeys.SALT, nonce, 0, Integer.BYTES);
        return gcm.decrypt(subkeys.at(stored, from), nonce, context, stored, from + HEADER, length - HEADER, into, at);
    }
}
