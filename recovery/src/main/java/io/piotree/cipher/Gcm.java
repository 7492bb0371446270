package io.piotree.cipher;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import org.jspecify.annotations.Nullable;

/** The JDK's AES-GCM. A cipher is dear to make, so each thread mostly finds its last one. Safe across threads. */
final class Gcm {
    static final int NONCE = 12;
    static final int TAG = 16;
    /** So that no two slots are in one line of the processor's cache. */
    private static final int STRIDE = 16;

    private final int slots = 2 * Runtime.getRuntime().availableProcessors() + 1;
    private final AtomicReferenceArray<@Nullable Cipher> idle = new AtomicReferenceArray<>(slots * STRIDE);

    /** Writes the ciphertext, and then the tag. The two ranges may overlap. */
    void encrypt(SecretKey key, byte[] nonce, byte[] in, int from, int length, byte[] out, int at) {
        if (!run(Cipher.ENCRYPT_MODE, key, nonce, in, from, length, out, at)) {
            throw new IllegalStateException("AES-GCM has refused to encrypt");
        }
    }

    /** Takes a ciphertext with its tag. If that is not authentic it returns false, and may have written anything. */
    boolean decrypt(SecretKey key, byte[] nonce, byte[] in, int from, int length, byte[] out, int at) {
        return run(Cipher.DECRYPT_MODE, key, nonce, in, from, length, out, at);
    }

    private boolean run(int mode, SecretKey key, byte[] nonce, byte[] in, int from, int length, byte[] out, int at) {
        int slot = Math.floorMod(System.identityHashCode(Thread.currentThread()), slots);
        Cipher cipher = idle.getAndSet(slot * STRIDE, null);
        // Two busy threads may have the same slot.
        for (int others = slots - 1; cipher == null && others > 0; others--) {
            slot = (slot + 1) % slots;
            cipher = idle.getAndSet(slot * STRIDE, null);
        }
        try {
            cipher = cipher != null ? cipher : Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, key, new GCMParameterSpec(Byte.SIZE * TAG, nonce));

            cipher.doFinal(in, from, length, out, at);
            idle.setRelease(slot * STRIDE, cipher);
            return true;
        } catch (AEADBadTagException e) {
            return false;
        } catch (InvalidKeyException e) {
            throw new IllegalArgumentException(
                    "an encryption key is an AES key of 16, 24 or 32 bytes: " + e.getMessage(), e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM's AES-GCM has failed: " + e.getMessage(), e);
        }
    }
}
