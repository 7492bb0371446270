package io.piotree.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Off-heap memory that starts on a page. The garbage collector frees it, so it cannot be used after it is freed. */
public final class AlignedBuffer {
    private static final int PAGE = 4096;
    private static final int HUGE_PAGE = 2 << 20;
    private static final int MADV_DONTNEED = 4;
    private static final int MADV_HUGEPAGE = 14;

    private final ByteBuffer bytes;
    // Found on first use, since only the native backends may load JNA. A race stores the same value twice.
    private volatile long address;

    public AlignedBuffer(int capacity) {
        this(capacity, PAGE);
    }

    private AlignedBuffer(int capacity, int unit) {
        bytes = ByteBuffer.allocateDirect(Alignment.up(capacity, unit) + unit)
                .alignedSlice(unit)
                .slice(0, capacity)
                .order(ByteOrder.nativeOrder());
    }

    /** Of at least that capacity. It has ordinary pages if the kernel refuses the advice. */
    static AlignedBuffer inHugePages(int capacity) throws IOException {
        AlignedBuffer buffer = new AlignedBuffer(Alignment.up(capacity, HUGE_PAGE), HUGE_PAGE);
        // The JVM has touched the memory, so its pages must be given back before they can be taken anew.
        for (int advice : new int[] {MADV_HUGEPAGE, MADV_DONTNEED}) {
            Linux.call(Abi.current().madvise(), buffer.address(), buffer.capacity(), advice, 0);
        }
        return buffer;
    }

    public int capacity() {
        return bytes.capacity();
    }

    /** The memory, in native byte order. It is shared: use absolute gets and puts, or a slice. */
    public ByteBuffer bytes() {
        return bytes;
    }

    long address() {
        long known = address;
        if (known == 0) {
            known = Linux.addressOf(bytes);
            address = known;
        }
        return known;
    }
}
