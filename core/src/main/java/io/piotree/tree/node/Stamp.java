package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A random u32 in the entry of a leaf or of a buffer's run, drawn each time that is written, by which a backup tells
 * that it has changed. Its place and checksums do not say so: places are reused, and values that end with their own
 * CRC32C all give the same checksum.
 *
 * <p>It lies in a gap before the run of the entry's fences, which then gives its start as 4. Format 1 has none.
 */
public final class Stamp {
    private static final int BYTES = Integer.BYTES;

    private Stamp() {}

    public static boolean isOn(NodeRef leaf) {
        return Bytes.getU16(leaf.bytes, leaf.end - Run.START) == BYTES;
    }

    /** The entry with a new one, in place of any that it had. */
    public static NodeRef renew(NodeRef leaf) {
        byte[] old = leaf.encoded();
        int at = new Leaf(leaf).fencesAt() - leaf.start;
        int gap = Bytes.getU16(leaf.bytes, leaf.end - Run.START);
        byte[] entry = ByteBuffer.allocate(old.length - gap + BYTES)
                .put(old, 0, at)
                .putInt(ThreadLocalRandom.current().nextInt())
                .put(old, at + gap, old.length - at - gap)
                .array();
        Bytes.putU16(entry, leaf.end - leaf.start - gap + BYTES - Run.START, BYTES);
        return new NodeRef(entry);
    }
}
