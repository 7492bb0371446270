package io.piotree.cipher;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/** What is done to all that a store writes of its callers' data. Safe across threads. */
public final class Encryption {
    public static final Encryption NONE = new Encryption(null);

    private static final byte[] NOTHING = {};

    private final @Nullable DataKey dataKey;

    private Encryption(@Nullable DataKey dataKey) {
        this.dataKey = dataKey;
    }

    /** With a new data key under the user's, or none if that is null. */
    public static Encryption fresh(@Nullable SecretKey key) {
        return key == null ? NONE : new Encryption(DataKey.generate(key));
    }

    /** Throws {@link IllegalArgumentException} unless a data key can be put under it. */
    public static void checkKey(SecretKey key) {
        DataKey.generate(key);
    }

    /** Takes a {@link #wrappedKey} that is known to be intact, and the place that it is from. */
    public static Encryption unwrap(byte[] wrapped, @Nullable SecretKey key, Path what) throws KeyMismatchException {
        if (wrapped.length == 0 && key == null) {
            return NONE;
        } else if (wrapped.length == 0) {
            throw new KeyMismatchException(
                    what + " is not encrypted, and a key was given. To encrypt it, dump it and load that with the key");
        } else if (key == null) {
            throw new KeyMismatchException(what + " is encrypted, and no key was given");
        }
        DataKey unwrapped = DataKey.unwrap(wrapped, key);
        if (unwrapped == null) {
            throw new KeyMismatchException(what + " is encrypted with another key than the one given");
        }
        return new Encryption(unwrapped);
    }

    /** What it adds to each message. */
    public int overhead() {
        return isOn() ? DataKey.OVERHEAD : 0;
    }

    public boolean isOn() {
        return dataKey != null;
    }

    /** The data key, as only the user's can open it. It is empty if there is none. */
    public byte[] wrappedKey() {
        return dataKey == null ? NOTHING : dataKey.wrapped();
    }

    /** The same data key, under another of the user's. */
    public Encryption under(SecretKey key) {
        if (dataKey == null) {
            throw new IllegalStateException("the store is not encrypted, and so has no key to change");
        }
        return new Encryption(dataKey.under(key));
    }

    /** The same, where another process has put it there, and has left this {@link #wrappedKey}. */
    public Encryption wrappedAs(byte[] wrapped) {
        return new Encryption(requireNonNull(dataKey).wrappedAs(wrapped));
    }

    /**
     * Writes a message of {@code length} and the overhead. The two ranges may overlap.
     *
     * @param context is not stored, and must be the same for the message to decrypt
     */
    public void encrypt(long context, byte[] plain, int from, int length, byte[] into, int at) {
        if (dataKey == null) {
            System.arraycopy(plain, from, into, at, length);
        } else {
            dataKey.encrypt(context, plain, from, length, into, at);
        }
    }

    /** The reverse. If the message is not authentic it returns false, and may have written anything. */
    public boolean decrypt(long context, byte[] stored, int from, int length, byte[] into, int at) {
        if (dataKey == null) {
            System.arraycopy(stored, from, into, at, length);
        }
        return dataKey == null || dataKey.decrypt(context, stored, from, length, into, at);
    }

    /** It may return its argument. */
    public byte[] encrypt(byte[] plain) {
        if (!isOn()) {
            return plain;
        }
        byte[] stored = new byte[plain.length + overhead()];
        encrypt(0, plain, 0, plain.length, stored, 0);
        return stored;
    }

    /** Likewise. It returns null unless the message is authentic. */
    public byte @Nullable [] decrypt(byte[] stored) {
        if (!isOn()) {
            return stored;
        }
        byte[] plain = new byte[Math.max(0, stored.length - overhead())];
        return decrypt(0, stored, 0, stored.length, plain, 0) ? plain : null;
    }
}
