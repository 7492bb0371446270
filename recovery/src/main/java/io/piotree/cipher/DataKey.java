package io.piotree.cipher;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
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
 * A message's key is the {@linkplain Subkeys salt's}, and its nonce is its count and a u64 of context. The tag depends
 * on the nonce, so that binds a message to its context as associated data would, for less.
 */
final class DataKey {
    private static final int BYTES = 32;
    private static final int WRAPPED = Gcm.NONCE + BYTES + Gcm.TAG;
    private static final int HEADER = Subkeys.SALT + Integer.BYTES;
    static final int OVERHEAD = HEADER + Gcm.TAG;
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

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
        new Gcm().encrypt(usersKey, nonce, key, 0, BYTES, wrapped, Gcm.NONCE);
        return new DataKey(key, wrapped);
    }

    /** Null if it is under another key. */
    static @Nullable DataKey unwrap(byte[] wrapped, SecretKey usersKey) {
        byte[] key = new byte[BYTES];
        byte[] nonce = Arrays.copyOf(wrapped, Gcm.NONCE);
        return wrapped.length == WRAPPED
                        && new Gcm().decrypt(usersKey, nonce, wrapped, Gcm.NONCE, BYTES + Gcm.TAG, key, 0)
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

    void encrypt(long context, byte[] plain, int from, int length, byte[] into, int at) {
        Subkeys.Fresh fresh = subkeys.next();
        gcm.encrypt(fresh.subkey().key(), nonceOf(fresh.count(), context), plain, from, length, into, at + HEADER);
        System.arraycopy(fresh.subkey().salt(), 0, into, at, Subkeys.SALT);
        INT.set(into, at + Subkeys.SALT, fresh.count());
    }

    boolean decrypt(long context, byte[] stored, int from, int length, byte[] into, int at) {
        if (length < OVERHEAD) {
            return false;
        }
        byte[] nonce = nonceOf((int) INT.get(stored, from + Subkeys.SALT), context);
        return gcm.decrypt(subkeys.at(stored, from), nonce, stored, from + HEADER, length - HEADER, into, at);
    }

    private static byte[] nonceOf(int count, long context) {
        byte[] nonce = new byte[Gcm.NONCE];
        INT.set(nonce, 0, count);
        LONG.set(nonce, Integer.BYTES, context);
        return nonce;
    }
}
