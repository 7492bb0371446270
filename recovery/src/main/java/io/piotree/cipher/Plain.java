package io.piotree.cipher;

import javax.crypto.SecretKey;

/** No encryption. */
final class Plain implements Encryption {
    @Override
    public int overhead() {
        return 0;
    }

    @Override
    public byte[] wrappedKey() {
        return new byte[0];
    }

    @Override
    public Encryption under(SecretKey key) {
        throw new IllegalStateException("the store is not encrypted, and so has no key to change");
    }

    @Override
    public void encrypt(byte[] context, byte[] plain, int from, int length, byte[] into, int at) {
        System.arraycopy(plain, from, into, at, length);
    }

    @Override
    public boolean decrypt(byte[] context, byte[] stored, int from, int length, byte[] into, int at) {
        System.arraycopy(stored, from, into, at, length);
        return true;
    }
}
