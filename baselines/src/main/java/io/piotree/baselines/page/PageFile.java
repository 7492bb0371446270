package io.piotree.baselines.page;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.BackendChoice;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** A baseline's one file, as numbered pages. Each request is direct, synchronous and counted. Safe across threads. */
public final class PageFile implements AutoCloseable {
    private static final String NAME = "pages";
    private static final int FIRST_SIZE = 64 << 10;
    private static final long MOST_GROWTH = 64 << 20;

    private final Disk disk;
    private final DiskFile file;
    private final int pageSize;
    private final int stride;
    private final Queue<AlignedBuffer> idleBuffers = new ConcurrentLinkedQueue<>();
    private final AtomicLong loneBufferBytes = new AtomicLong();
    private final LongAdder reads = new LongAdder();
    private final LongAdder writes = new LongAdder();
    private final LongAdder bytesRead = new LongAdder();
    private final LongAdder bytesWritten = new LongAdder();
    // Written under this object's monitor.
    private volatile long size = FIRST_SIZE;

    public PageFile(Disk disk, int pageSize) throws IOException {
        this.disk = disk;
        disk.create(NAME, FIRST_SIZE);
        file = disk.open(NAME, Disk.Access.DIRECT);
        this.pageSize = pageSize;
        // A page smaller than the device's least request is padded.
        stride = Math.max(pageSize, file.alignment());
    }

    public int pageSize() {
        return pageSize;
    }

    public BackendChoice backend() {
        return disk.backend();
    }

    public long reads() {
        return reads.sum();
    }

    public long writes() {
        return writes.sum();
    }

    public long bytesRead() {
        return bytesRead.sum();
    }

    public long bytesWritten() {
        return bytesWritten.sum();
    }

    /** What its buffers for single pages take: one for each thread that has had a request in flight at once. */
    public long loneBufferBytes() {
        return loneBufferBytes.get();
    }

    public AlignedBuffer buffer(int pages) {
        return new AlignedBuffer(pages * stride);
    }

    public Page read(int number) {
        AlignedBuffer buffer = borrow();
        Page page = read(number, 1, buffer).get(0);
        idleBuffers.add(buffer);
        return page;
    }

    public void write(int number, Page page) {
        AlignedBuffer buffer = borrow();
        stage(page, buffer, 0);
        write(number, 1, buffer);
        idleBuffers.add(buffer);
    }

    /** Reads neighbouring pages with one request. */
    public List<Page> read(int first, int count, AlignedBuffer buffer) {
        run(() -> file.read((long) first * stride, buffer, 0, count * stride));
        reads.increment();
        bytesRead.add((long) count * stride);
        List<Page> pages = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            byte[] bytes = new byte[pageSize];
            buffer.get(i * stride, bytes);
            pages.add(new Page(bytes));
        }
        return pages;
    }

    void stage(Page page, AlignedBuffer buffer, int index) {
        buffer.put(index * stride, page.bytes());
    }

    /** Writes the pages staged in the buffer with one request. */
    void write(int first, int count, AlignedBuffer buffer) {
        long end = ((long) first + count) * stride;
        if (end > size) {
            run(() -> growTo(end));
        }
        run(() -> file.write((long) first * stride, buffer, 0, count * stride));
        writes.increment();
        bytesWritten.add((long) count * stride);
    }

    public void sync() {
        run(file::sync);
    }

    @Override
    public void close() {
        run(file::close);
    }

    // In large steps, since direct writes that extend a file run one at a time.
    private synchronized void growTo(long end) throws IOException {
        if (end > size) {
            long grown = end + Math.min(size, MOST_GROWTH);
            file.grow(grown);
            size = grown;
        }
    }

    private AlignedBuffer borrow() {
        AlignedBuffer idle = idleBuffers.poll();
        if (idle != null) {
            return idle;
        }
        loneBufferBytes.addAndGet(stride);
        return buffer(1);
    }

    private static void run(Io io) {
        try {
            io.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private interface Io {
        void run() throws IOException;
    }
}
