package io.piotree.io.os;

import static java.util.Objects.requireNonNull;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Memory that readers may race for. It can be given back to the system at any time, and its buffer is still safe to
 * read: the addresses are unmapped only once that is unreachable. It is off the heap, unless the JVM has no native
 * code. One thread at a time.
 */
public final class Slab {
    private static final int MADV_DONTNEED = 4;

    private final int length;
    private @Nullable ByteBuffer bytes;

    public Slab(int length) {
        this.length = (length + Pages.SIZE - 1) / Pages.SIZE * Pages.SIZE;
    }

    /** What was asked for, in whole pages. */
    public int length() {
        return length;
    }

    /** Little-endian. It takes no memory until this is called. */
    public ByteBuffer bytes() {
        if (bytes == null) {
            Abi abi = Jna.loadedAbi();
            bytes = (abi == null ? ByteBuffer.allocate(length) : MappedPages.forAsLongAsReachable(abi, length))
                    .order(ByteOrder.LITTLE_ENDIAN);
        }
        return bytes;
    }

    /** Its contents are lost. It can be used again. */
    public void giveBack() {
        if (bytes != null && bytes.isDirect()) {
            try {
                Linux.call(requireNonNull(Jna.loadedAbi()).madvise(), Linux.addressOf(bytes), length, MADV_DONTNEED, 0);
            } finally {
                Reference.reachabilityFence(bytes);
            }
        } else {
            bytes = null;
        }
    }
}
