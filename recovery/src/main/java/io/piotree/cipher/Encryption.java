package io.piotree.cipher;

import java.nio.file.Path;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/** What is done to all that a store writes of its callers' data. Safe across threads. */
public sealed interface Encryption permits Plain, DataKey {
    Encryption NONE = new Plain();

    /** With a new data key under the user's, or none if that is null. */
    static Encryption fresh(@Nullable SecretKey key) {
        return key == null ? NONE : DataKey.generate(key);
    }

    /** Throws {@link IllegalArgumentException} unless a data key can be put under it. */
    static void checkKey(SecretKey key) {
        DataKey.generate(key);
    }

    /** Takes a {@link #wrappedKey} that is known to be intact, and the place that it is from. */
    static Encryption unwrap(byte[] wrapped, @Nullable SecretKey key, Path what) throws KeyMismatchException {
        if (wrapped.length == 0 && key == null) {
            return NONE;
        } else if (wrapped.length == 0) {
            throw new KeyMismatchException(
                    what + " is not encrypted, and a key was given. To encrypt it, dump it and load that with the key");
        } else if (key == null) {
            throw new KeyMismatchException(what + " is encrypted, and no key was given");
        }
        Encryption unwrapped = DataKey.unwrap(wrapped, key);
        if (unwrapped == null) {
            throw new KeyMismatchException(what + " is encrypted with another key than the one given");
        }
        return unwrapped;
    }

    /** What it adds to each message. */
    int overhead();

    default boolean isOn() {
        return overhead() > 0;
    }

    /** The data key, as only the user's can open it. It is empty if there is none. */
    byte[] wrappedKey();

    /** The same data key, under another of the user's. */
    Encryption under(SecretKey key);

    /**
     * Writes a message of {@code length} and the overhead. The two ranges may overlap.
     *
     * @param context is not stored, and must be the same for the message to decrypt
     */
    void encrypt(byte[] context, byte[] plain, int from, int length, byte[] into, int at);

    /** The reverse. If the message is not authentic it returns false, and may have written anything. */
    boolean decrypt(byte[] context, byte[] stored, int from, int length, byte[] into, int at);

    /** It may return its argument. */
    default byte[] encrypt(byte[] plain) {
        if (!isOn()) {
            return plain;
        }
        byte[] stored = new byte[plain.length + overhead()];
        encrypt(new byte[0], plain, 0, plain.length, stored, 0);
        return stored;
    }

    /** Likewise. It returns null unless the message is authentic. */
    default byte @Nullable [] decrypt(byte[] stored) {
        if (!isOn()) {
            return stored;
        }
        byte[] plain = new byte[Math.max(0, stored.length - overhead())];
        return decrypt(new byte[0], stored, 0, stored.length, plain, 0) ? plain : null;
    }
}
