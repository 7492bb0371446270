package io.piotree.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a file by copying into a mapping of the part being written, which spares a system call a write. Safe across
 * threads.
 *
 * <p>A store to a mapping dirties all of its folio, and a sync would then rewrite the durable neighbours of what was
 * written. So the cached folios are dropped at the start, and with no read-ahead each new one is a single page.
 */
final class MappedWindow {
    /** Small, since a sync interrupts the writer for each dirty page that is still mapped. */
    private static final int WINDOW = 256 << 10;

    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int MADV_RANDOM = 1;
    private static final int FADV_DONTNEED = 4;

    private final Abi abi;
    private final int descriptor;
    private final DiskFile file;

    // All guarded by this object's monitor.
    private @Nullable ByteBuffer window;
    private long address;
    private long start;
    private boolean usable = true;
    private boolean started;

    MappedWindow(Abi abi, int descriptor, DiskFile file) {
        this.abi = abi;
        this.descriptor = descriptor;
        this.file = file;
    }

    /** Returns how many bytes it wrote. With none, the caller makes a plain write, which can say what is wrong. */
    synchronized int write(long position, ByteBuffer source, int offset, int length) throws IOException {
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
                return count;
            }
            close();
            return 0;
        } catch (InternalError e) {
            close();
            throw new IOException("writing " + file.path() + " at offset " + position + ": its mapping failed", e);
        }
    }

    /** To be called before the file is shortened. */
    synchronized void unmap() {
        ByteBuffer mapped = window;
        window = null;
        if (mapped != null) {
            Linux.call(abi.munmap(), address, mapped.capacity(), 0, 0);
        }
    }

    /** To be called before the descriptor is closed. */
    synchronized void close() {
        usable = false;
        unmap();
    }

    private void moveTo(long position) throws IOException {
        unmap();
        start = Alignment.down(position, WINDOW);
        long end = usable ? Math.min(start + WINDOW, file.size()) : 0;
        if (position >= end) {
            return;
        }
        if (!started) {
            started = true;
            Linux.call(abi.fadvise(), descriptor, 0, 0, FADV_DONTNEED);
        }
        address = Linux.call(abi.mmap(), 0, end - start, PROT_READ_WRITE, MAP_SHARED, descriptor, start);
        window = address < 0 ? null : Linux.view(address, (int) (end - start));
        if (address < 0 || Linux.call(abi.madvise(), address, end - start, MADV_RANDOM, 0) < 0) {
            close();
        }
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
