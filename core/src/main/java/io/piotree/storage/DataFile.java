package io.piotree.storage;

import io.piotree.cipher.Encryption;
import io.piotree.compress.Compression;
import io.piotree.io.DamagedFileException;
import io.piotree.io.DiskFile;
import io.piotree.recovery.UndoImage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The file of nodes and large values. Bytes are copied between the heap and the I/O buffers. Safe across threads. */
public final class DataFile implements Closeable {
    /** Is told of each read once that has ended, and before its bytes are used. */
    public interface Watcher {
        void afterRead() throws IOException;
    }

    private final DiskFile file;
    private final DataHeader header;
    private final BufferPool pool;
    private final int pioMax;
    private final IoUnit unit;
    private final Counters counters;
    private final BadSpans badSpans;
    private final AtomicBoolean closed = new AtomicBoolean();
    /** Its data key never changes. */
    private volatile Encryption encryption;

    private volatile List<UndoImage> atRisk = List.of();

    /** Set before the file is shared. */
    private @Nullable Watcher watcher;

    private final ReentrantLock syncLock = new ReentrantLock();
    // Guarded by syncLock.
    private @Nullable IOException syncFailure;

    /** Counts the writes of outside values. A process that was killed may have left one unsynced. */
    private final AtomicLong valuesWritten = new AtomicLong(1);

    // Written under syncLock.
    private volatile long valuesSynced;

    public DataFile(
            DiskFile file,
            DataHeader header,
            Encryption encryption,
            BufferPool pool,
            int pioMax,
            int unitBytes,
            Counters counters) {
        Tuning tuning = header.tuning();
        this.unit = new IoUnit(unitBytes, tuning == null ? IoUnit.USUAL_GAP : tuning.gap());
        this.file = file;
        this.header = header;
        this.encryption = encryption;
        this.pool = pool;
        this.pioMax = pioMax;
        this.counters = counters;
        this.badSpans = new BadSpans(file);
        pool.attach();
    }

    public Path path() {
        return file.path();
    }

    public long storeId() {
        return header.storeId();
    }

    public Encryption encryption() {
        return encryption;
    }

    /** Takes the same data key under another of the user's. */
    public void rewrap(Encryption same) {
        encryption = same;
    }

    public int blockSize() {
        return header.blockSize();
    }

    public int tearUnit() {
        return file.tearUnit();
    }

    public int pioMax() {
        return pioMax;
    }

    public IoUnit unit() {
        return unit;
    }

    public @Nullable Tuning tuning() {
        return header.tuning();
    }

    /** The most that one batch moves. Two can be in flight, and one fits in the processor's cache. */
    public int batchBytes() {
        return Math.min(pool.buffer().capacity() / 2, 512 << 10);
    }

    public long size() throws IOException {
        return file.size();
    }

    public long positionOf(int block) {
        return (long) block * blockSize();
    }

    public int blocksFor(int bytes) {
        return (bytes + blockSize() - 1) / blockSize();
    }

    public BadSpans badSpans() {
        return badSpans;
    }

    public DamagedFileException damage(int block, String problem) {
        return new DamagedFileException(path(), positionOf(block), problem);
    }

    /**
     * Says which live bytes a flush is overwriting; none, once it is synced. If it fails they may be garbage on the
     * device until recovery undoes it, and reads are served from these images meanwhile.
     */
    public void setAtRisk(List<UndoImage> images) {
        atRisk = List.copyOf(images);
    }

    /** Restores the bytes at risk among those that were read from this position. */
    public byte[] patch(long position, byte[] bytes) {
        for (UndoImage image : atRisk) {
            long from = Math.max(position, image.position());
            long to = Math.min(position + bytes.length, image.position() + image.bytes().length);
            if (from < to) {
                System.arraycopy(image.bytes(), (int) (from - image.position()), bytes, (int) (from - position), (int)
                        (to - from));
            }
        }
        return bytes;
    }

    /**
     * Makes finished writes durable. The kernel reports a lost write to one sync only, so syncs take turns and a
     * failure stays.
     */
    public void sync() throws IOException {
        syncLock.lock();
        try {
            if (syncFailure != null) {
                throw new IOException("an earlier sync failed: " + syncFailure.getMessage(), syncFailure);
            }
            try {
                long written = valuesWritten.get();
                file.sync();
                valuesSynced = written;
            } catch (IOException e) {
                syncFailure = e;
                throw e;
            }
        } finally {
            syncLock.unlock();
        }
    }

    /** To be called once outside values have been written, and before the log refers to them. */
    public void noteValues() {
        valuesWritten.incrementAndGet();
    }

    /** Syncs, unless every value that has been noted is durable already. */
    public void syncValues() throws IOException {
        if (valuesSynced < valuesWritten.get()) {
            sync();
        }
    }

    /** For a recovery, which trusts nothing that was unsynced at the failure. */
    public void forgetFailure() {
        syncLock.lock();
        try {
            syncFailure = null;
            noteValues();
        } finally {
            syncLock.unlock();
        }
    }

    /** Raises the header's version to this build's, if it is lower. */
    public void upgrade(SpaceMap space) throws IOException {
        if (tearUnit() <= blockSize()) {
            header.upgrade(file, space);
        }
    }

    public void verifyHeader() throws IOException {
        if (!DataHeader.readAt(file, 0).equals(header)) {
            throw damage(0, "its header is that of another store");
        }
    }

    /** Waits for the I/O under way, and refuses any more. */
    @Override
    public void close() throws IOException {
        try {
            file.close();
        } finally {
            if (!closed.getAndSet(true)) {
                pool.detach();
                Compression.releaseIdle();
            }
        }
    }

    public void watchWith(Watcher reads) {
        watcher = reads;
    }

    void afterRead() throws IOException {
        if (watcher != null) {
            watcher.afterRead();
        }
    }

    DiskFile file() {
        return file;
    }

    BufferPool pool() {
        return pool;
    }

    public Counters counters() {
        return counters;
    }
}
