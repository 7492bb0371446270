package io.piotree.io.local;

import io.piotree.io.Alignment;
import io.piotree.io.DiskFile;
import io.piotree.io.os.Abi;
import io.piotree.io.os.Linux;
import io.piotree.io.os.Pages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a file by copying into a mapping of the part being written, which spares a system call a write. Safe across
 * threads.
 *
 * <p>A store to a mapping dirties all of its folio, and a sync would then rewrite the durable neighbours of what was
 * written. So the cached folios are dropped at the start, and with no read-ahead each new one is a single page.
 *
 * <p>Where a window fails, that part of the file takes plain writes, and the next is mapped again.
 */
final class MappedWindow {
    /** Moving it is slow, so only one small write in thousands should. */
    static final int WINDOW = 2 << 20;

    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int MADV_RANDOM = 1;

    private final Abi abi;
    private final int descriptor;
    private final DiskFile file;

    /** Held to unmap the window, inside the monitor. So a sync can use its address without holding a writer up. */
    private final Object unmapping = new Object();

    /** The addresses of the window's pages that have been filled. */
    private volatile long filledFrom;

    private volatile long filledTo;

    // All guarded by this object's monitor.
    private @Nullable ByteBuffer window;
    private long address;
    private long start;
    private boolean failed;
    private boolean closed;
    private boolean started;
    /** The windows that have taken plain writes, which may have left large folios there. */
    private final BitSet writtenPlainly = new BitSet();

    MappedWindow(Abi abi, int descriptor, DiskFile file) {
        this.abi = abi;
        this.descriptor = descriptor;
        this.file = file;
    }

    /** How much of a plain write stays within one window, so that no large folio reaches into the next. */
    static int plainLength(long position, int length) {
        return (int) Math.min(length, Alignment.down(position, WINDOW) + WINDOW - position);
    }

    /** Returns how many bytes it wrote. With none, the caller makes a plain write, which can say what is wrong. */
    synchronized int write(long position, ByteBuffer source, int offset, int length) throws IOException {
        if (failed && Alignment.down(position, WINDOW) == start) {
            return 0;
        }
        if (window == null || position < start || position >= start + window.capacity()) {
            moveTo(position);
        }
        ByteBuffer mapped = window;
        if (mapped == null) {
            return 0;
        }
        int at = (int) (position - start);
        int count = Math.min(length, mapped.capacity() - at);
        try {
            mapped.put(at, source, offset, count);
            if (holds(mapped, at, source, offset, count)) {
                filledTo = address + Alignment.down(at + count, Pages.SIZE);
                return count;
            }
            raisePendingFault(count);
            fail();
            return 0;
        } catch (InternalError e) {
            fail();
            throw new IOException("writing " + file.path() + " at offset " + position + ": its mapping failed", e);
        }
    }

    /** To be called before the file is shortened. */
    synchronized void unmap() {
        ByteBuffer mapped = window;
        window = null;
        if (mapped != null) {
            synchronized (unmapping) {
                filledFrom = Long.MAX_VALUE;
                filledTo = 0;
                Linux.call(abi.munmap(), address, mapped.capacity(), 0, 0);
            }
        }
    }

    /**
     * To be called before a sync, which would interrupt the writer for each dirty page that is still mapped. The pages
     * stay in the cache, as dirty as they were.
     */
    void releaseFilledPages() {
        synchronized (unmapping) {
            long to = filledTo;
            if (filledFrom < to) {
                Linux.call(abi.madvise(), filledFrom, to - filledFrom, Linux.MADV_DONTNEED, 0);
                filledFrom = to;
            }
        }
    }

    /** To be called before the descriptor is closed. */
    synchronized void close() {
        closed = true;
        unmap();
    }

    private void moveTo(long position) throws IOException {
        unmap();
        failed = false;
        start = Alignment.down(position, WINDOW);
        long end = closed ? 0 : Math.min(start + WINDOW, file.size());
        if (position >= end) {
            return;
        }
        if (!started) {
            started = true;
            Linux.call(abi.fadvise(), descriptor, 0, 0, Linux.FADV_DONTNEED);
        }
        if (writtenPlainly.get(index())) {
            writtenPlainly.clear(index());
            Linux.call(abi.fadvise(), descriptor, start, WINDOW, Linux.FADV_DONTNEED);
        }
        address = Linux.call(abi.mmap(), 0, end - start, PROT_READ_WRITE, MAP_SHARED, descriptor, start);
        window = address < 0 ? null : Linux.view(address, (int) (end - start));
        if (address < 0 || Linux.call(abi.madvise(), address, end - start, MADV_RANDOM, 0) < 0) {
            fail();
        } else {
            filledFrom = address;
        }
    }

    private void fail() {
        unmap();
        failed = true;
        writtenPlainly.set(index());
    }

    private int index() {
        return (int) (start / WINDOW);
    }

    /**
     * Java 17 throws for a fault only when the thread next calls into the JVM's runtime, which could be anywhere.
     * Making an array of arrays whose length is not a constant is such a call, in compiled code too.
     */
    private static void raisePendingFault(int notConstant) {
        var unused = new byte[Math.min(notConstant, 1)][0];
    }

    /**
     * When a page cannot be had, the JVM skips the copy and only throws a little later, so the bytes are read back. The
     * JDK's own comparison would crash on such a page.
     */
    private static boolean holds(ByteBuffer mapped, int at, ByteBuffer source, int offset, int length) {
        long different = 0;
        int i = 0;
        for (; i <= length - Long.BYTES; i += Long.BYTES) {
            different |= mapped.getLong(at + i) ^ source.getLong(offset + i);
        }
        for (; i < length; i++) {
            different |= mapped.get(at + i) ^ source.get(offset + i);
        }
        return different == 0;
    }
}
