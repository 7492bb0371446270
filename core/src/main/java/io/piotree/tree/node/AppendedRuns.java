package io.piotree.tree.node;

import io.piotree.cipher.Encryption;
import io.piotree.entry.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * How a leaf's appended runs are encrypted. Each is a message of its own, since the earlier ones stay where they are.
 * The message starts in a gap before its run, and leaves out the two fields by which runs are found from the end. So
 * every run has the same place on the disk as in the cache.
 */
public final class AppendedRuns {
    private static final int IN_THE_CLEAR = Run.START;

    private AppendedRuns() {}

    /** The bytes to write in place of the run, and of a gap of the encryption's overhead before it. */
    public static byte[] encrypt(byte[] run, Encryption encryption) {
        if (!encryption.isOn()) {
            return run;
        }
        byte[] stored = new byte[encryption.overhead() + run.length];
        int clearAt = run.length - IN_THE_CLEAR;
        encryption.encrypt(contextAt(run, clearAt), run, 0, clearAt, stored, 0);
        System.arraycopy(run, clearAt, stored, stored.length - IN_THE_CLEAR, IN_THE_CLEAR);
        return stored;
    }

    /** Null unless each run is authentic. */
    static byte @Nullable [] decrypt(byte[] stored, Encryption encryption) {
        if (!encryption.isOn()) {
            return stored;
        }
        byte[] plain = new byte[stored.length];
        for (int end = stored.length; end > 0; end = Bytes.getU16(stored, end - Run.PREVIOUS_END)) {
            int clearAt = end - IN_THE_CLEAR;
            int start = clearAt < 0 ? 0 : Bytes.getU16(stored, end - Run.START);
            int from = start - encryption.overhead();
            if (from < 0
                    || start > clearAt
                    || Bytes.getU16(stored, end - Run.PREVIOUS_END) > from
                    || !encryption.decrypt(contextAt(stored, clearAt), stored, from, clearAt - from, plain, start)) {
                return null;
            }
            System.arraycopy(stored, clearAt, plain, clearAt, IN_THE_CLEAR);
        }
        return plain;
    }

    private static long contextAt(byte[] bytes, int clearAt) {
        return Integer.toUnsignedLong(Bytes.getInt(bytes, clearAt));
    }
}
