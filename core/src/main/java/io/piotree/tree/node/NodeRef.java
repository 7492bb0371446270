package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import io.piotree.storage.Extent;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A parent's entry for a child, viewed where it lies. Immutable.
 *
 * <pre>
 * u32 first block, u16 blocks, u8 flags, u24 bytes used, u32 checksum of an internal node or of a leaf's appended runs
 * </pre>
 *
 * A leaf's entry goes on with what {@link Leaf} reads. That of a node with a {@link Buffer} goes on with the buffer's.
 * Last comes its {@link Lifetime}, if it has one.
 */
public final class NodeRef {
    // These three flags say what may lie in the node or beneath it, so a parent has all of its children's.
    public static final int VALUES = 1;
    public static final int BUFFERS = 1 << 1;
    public static final int FORMAT_1 = 1 << 2;
    private static final int INHERITED = VALUES | BUFFERS | FORMAT_1;

    /** An internal node that is itself in format 1. */
    static final int OWN_FORMAT_1 = 1 << 3;
    /** A parent of leaves that has a buffer. */
    private static final int BUFFERED = 1 << 4;
    /** No node, but the list of a buffer's runs. */
    public static final int IS_BUFFER = 1 << 5;

    /** The entry ends with a lifetime. Only {@link #withLifetime} sets this, and {@link #flags} leaves it out. */
    private static final int EXPIRES = 1 << 6;

    private static final int KNOWN_FLAGS = (1 << 6) - 1;

    private static final int BLOCKS = 4;
    private static final int FLAGS = 6;
    private static final int LENGTH = 7;
    private static final int CHECKSUM = 10;
    public static final int BYTES = 14;

    final byte[] bytes;
    final int start;

    /** Before its lifetime. */
    final int end;

    private final boolean expires;

    public NodeRef(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.start = start;
        this.expires = end - start >= BYTES + Lifetime.BYTES && (bytes[start + FLAGS] & EXPIRES) != 0;
        this.end = expires ? end - Lifetime.BYTES : end;
    }

    public NodeRef(byte[] encoded) {
        this(encoded, 0, encoded.length);
    }

    /** Fills in the start of {@code entry}, and views it. */
    public static NodeRef encode(byte[] entry, Extent extent, int flags, int length, int checksum) {
        Bytes.putInt(entry, 0, extent.block());
        Bytes.putU16(entry, BLOCKS, extent.blocks());
        entry[FLAGS] = (byte) flags;
        Bytes.putU24(entry, LENGTH, length);
        Bytes.putInt(entry, CHECKSUM, checksum);
        return new NodeRef(entry);
    }

    public byte[] encoded() {
        return Arrays.copyOfRange(bytes, start, expires ? end + Lifetime.BYTES : end);
    }

    /** Null if nothing in it or beneath it expires. */
    public @Nullable Lifetime lifetime() {
        return expires ? Lifetime.decode(bytes, end) : null;
    }

    /** Takes an entry that has none. */
    public NodeRef withLifetime(@Nullable Lifetime lifetime) {
        if (lifetime == null) {
            return this;
        }
        byte[] entry = Arrays.copyOfRange(bytes, start, end + Lifetime.BYTES);
        entry[FLAGS] |= (byte) EXPIRES;
        lifetime.encode(entry, end - start);
        return new NodeRef(entry);
    }

    public int block() {
        return Bytes.getInt(bytes, start);
    }

    public int blocks() {
        return Bytes.getU16(bytes, start + BLOCKS);
    }

    /** The bytes used. Any after them are ignored. */
    public int length() {
        return Bytes.getU24(bytes, start + LENGTH);
    }

    int checksum() {
        return Bytes.getInt(bytes, start + CHECKSUM);
    }

    int flags() {
        return bytes[start + FLAGS] & (expires ? 0xff - EXPIRES : 0xff);
    }

    public boolean has(int flag) {
        return (flags() & flag) != 0;
    }

    /** The flags that its parent must have. */
    public int inherited() {
        return flags() & INHERITED;
    }

    public Extent extent() {
        return new Extent(block(), blocks());
    }

    /** All of an internal node. */
    public SegmentRef segment() {
        int index = has(OWN_FORMAT_1) ? SegmentRef.INTERNAL_OF_FORMAT_1 : SegmentRef.INTERNAL;
        return new SegmentRef(block(), index, 0, length(), checksum());
    }

    /** The entry for its buffer, or null if it has none. */
    public @Nullable NodeRef buffer() {
        return has(BUFFERED) ? new NodeRef(bytes, start + BYTES, end) : null;
    }

    /** Takes the place of any buffer that it had. */
    public NodeRef withBuffer(NodeRef buffer) {
        byte[] own = buffer.encoded();
        byte[] entry = new byte[BYTES + own.length];
        System.arraycopy(own, 0, entry, BYTES, own.length);
        return encode(entry, extent(), flags() | buffer.inherited() | BUFFERS | BUFFERED, length(), checksum())
                .withLifetime(Lifetime.of(lifetime(), buffer.lifetime()));
    }

    public NodeRef withoutBuffer() {
        return encode(new byte[BYTES], extent(), flags() & ~BUFFERED, length(), checksum())
                .withLifetime(lifetime());
    }

    /** Whether this could be the entry for a node of that level. Nothing else here checks. */
    public boolean isPossible(int level, int blockSize) {
        if (end - start < BYTES
                || block() <= 0
                || block() + blocks() <= block()
                || length() == 0
                || length() > (long) blocks() * blockSize
                || (flags() & ~KNOWN_FLAGS) != 0
                || (level != 1 && has(BUFFERED | IS_BUFFER))) {
            return false;
        }
        NodeRef buffer = buffer();
        if (buffer != null) {
            return buffer.isPossible(1, blockSize)
                    && (buffer.flags() & ~VALUES) == IS_BUFFER
                    && has(BUFFERS)
                    && !has(IS_BUFFER);
        }
        return level == 0 ? new Leaf(this).isPossible() : end - start == BYTES;
    }
}
