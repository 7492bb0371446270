package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.AlignedBuffer;
import io.piotree.io.Alignment;
import io.piotree.io.DiskFile;
import io.piotree.io.NoSpaceException;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to a ring in one file, with group commit. Safe across threads.
 *
 * <p>Three marks move forward: {@code synced <= written <= head}. Room on the device is taken before a record is
 * appended, so a full disk refuses a record whole. After a failed write or sync nothing more is accepted.
 */
final class Log implements Closeable {
    /** Returned in place of an LSN. */
    static final long NO_ROOM = -1;

    private static final int BUFFER_BYTES = 32 << 10;
    private static final int MAX_GROWTH = 4 << 20;

    private final DiskFile file;
    private final Prerequisite prerequisite;
    private final Encryption encryption;
    private final int framing;
    private final int tearUnit;
    private final byte[] padding;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition syncEnded = lock.newCondition();

    // All written under lock.
    private final byte[] header = new byte[LogRecord.HEADER];
    private final AlignedBuffer buffer;
    private byte[] encrypted = {};
    private volatile LogLayout layout;
    private volatile long head;
    private long written;
    private volatile long synced;
    private long fileSize;
    private boolean syncing;
    private boolean closed;
    private @Nullable IOException failure;

    private final LongAdder bytesWritten = new LongAdder();
    private final LongAdder syncs = new LongAdder();

    /** What must be durable before the records are. */
    interface Prerequisite {
        void sync() throws IOException;
    }

    Log(DiskFile file, LogLayout layout, Encryption encryption, Prerequisite prerequisite) throws IOException {
        this.encryption = encryption;
        this.framing = LogRecord.framing(encryption);
        this.prerequisite = prerequisite;
        this.file = file;
        this.tearUnit = file.tearUnit();
        this.padding = new byte[tearUnit];
        this.layout = layout;
        this.head = layout.last().end();
        this.written = head;
        this.synced = head;
        this.fileSize = file.size();
        this.buffer = new AlignedBuffer(BUFFER_BYTES);
    }

    /** What so many parts, with so many bytes between them, take in the log. */
    long lengthOf(int parts, long bytes) {
        return (long) framing * parts + bytes;
    }

    long lengthOf(Encoder body) {
        return lengthOf(body.parts(), body.length());
    }

    /** Whether records of this many bytes fit, in the ring and on the device. The file grows if it must. */
    boolean makeRoom(long bytes) throws IOException {
        lock.lock();
        try {
            if (!ringHolds(bytes)) {
                return false;
            }
            long needed = Math.min(endAfter(bytes) - layout.base(), layout.capacity());
            long ample = Math.min(needed + Math.min(needed, MAX_GROWTH), layout.capacity());
            return needed <= fileSize || growTo(ample) || growTo(needed);
        } finally {
            lock.unlock();
        }
    }

    /** Records of this many bytes must stay out of the oldest record's tear unit. */
    boolean ringHolds(long bytes) {
        return endAfter(bytes) <= Alignment.down(layout.start(), tearUnit) + layout.capacity();
    }

    /** They may be followed by padding. */
    private long endAfter(long bytes) {
        return Alignment.up(head + bytes + framing, tearUnit);
    }

    private boolean growTo(long size) throws IOException {
        try {
            file.grow(size);
            fileSize = size;
            return true;
        } catch (NoSpaceException e) {
            return false;
        }
    }

    /**
     * Buffers a record and returns its LSN, or {@link #NO_ROOM} if it would not leave {@code spare} bytes of room. No
     * sync ends between the parts of a body that has several.
     */
    long append(int type, Encoder body, int spare) throws IOException {
        int last = body.parts() - 1;

        lock.lock();
        try {
            checkHealthy();
            if (body.length() > LogRecord.MAX_BODY - framing || !makeRoom(lengthOf(body) + spare)) {
                return NO_ROOM;
            }
            long lsn = head;
            for (int part = 0; part < last; part++) {
                put(LogRecord.REDO_PART, body.array(), body.partStart(part), body.partStart(part + 1));
            }
            put(
                    last > 0 && type == LogRecord.REDO ? LogRecord.REDO_LAST_PART : type,
                    body.array(),
                    body.partStart(last),
                    body.length());
            return lsn;
        } catch (RuntimeException | Error e) {
            // Some of it may be in the log, and must never be synced as if it were whole.
            failure = new IOException(e);
            throw e;
        } finally {
            lock.unlock();
        }
    }

    /** Buffers a record for which room has been made. */
    void append(int type, Encoder body) throws IOException {
        if (append(type, body, 0) == NO_ROOM) {
            throw new NoSpaceException(file.path());
        }
    }

    /** Hands the buffered records to the operating system, after which they survive the process. */
    void write() throws IOException {
        lock.lock();
        try {
            checkHealthy();
            drain();
        } finally {
            lock.unlock();
        }
    }

    /** Returns once all before {@code lsn} is durable. Those who wait behind one sync share the next. */
    void sync(long lsn) throws IOException {
        long target;
        lock.lock();
        try {
            while (synced < lsn && syncing) {
                syncEnded.awaitUninterruptibly();
            }
            if (synced >= lsn) {
                return;
            }
            checkHealthy();
            if (head % tearUnit != 0) {
                put(LogRecord.PAD, padding, 0, (int) (endAfter(0) - head) - framing);
            }
            drain();
            target = head;
            syncing = true;
        } finally {
            lock.unlock();
        }
        syncFile(target);
    }

    // Outside the lock, so that the next group gathers meanwhile.
    private void syncFile(long target) throws IOException {
        IOException failed = null;
        try {
            prerequisite.sync();
            file.sync();
            syncs.increment();
        } catch (IOException | RuntimeException | Error e) {
            failed = e instanceof IOException io ? io : new IOException(e);
        }
        lock.lock();
        try {
            syncing = false;
            syncEnded.signalAll();
            if (failed != null) {
                failure = failed;
                throw failed;
            }
            synced = target;
        } finally {
            lock.unlock();
        }
    }

    /** Waits for a sync that is under way. After that nothing more is written. */
    void stop() {
        lock.lock();
        try {
            while (syncing) {
                syncEnded.awaitUninterruptibly();
            }
            if (failure == null) {
                failure = new IOException("the store has failed");
            }
        } finally {
            lock.unlock();
        }
    }

    /** Whether the layout's last span is the one that this log appends to. */
    boolean isLastIn(LogLayout other) {
        return other.last().salt() == layout.last().salt();
    }

    /** The layout for a checkpoint to record, if the records before {@code oldest} are to be released. */
    LogLayout layoutFrom(long oldest) {
        return layout.endingAt(synced).startingAt(oldest);
    }

    /** Takes up a layout that a checkpoint has made durable. */
    void adopt(LogLayout durable) {
        lock.lock();
        try {
            if (!isLastIn(durable)) {
                head = durable.last().end();
                written = head;
                synced = head;
            }
            layout = durable;
        } finally {
            lock.unlock();
        }
    }

    /** Gives back the file's room beyond {@code size}, if the log is empty and about to start at its beginning. */
    void trim(int size) throws IOException {
        lock.lock();
        try {
            if (isFresh() && fileSize > size) {
                fileSize = size;
                file.truncate(size);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Whether nothing has been appended since the log started at the beginning of its file. */
    boolean isFresh() {
        return head == layout.base();
    }

    long start() {
        return layout.start();
    }

    long head() {
        return head;
    }

    long synced() {
        return synced;
    }

    int capacity() {
        return layout.capacity();
    }

    int tearUnit() {
        return tearUnit;
    }

    long bytesWritten() {
        return bytesWritten.sum();
    }

    long syncs() {
        return syncs.sum();
    }

    /** Gives back the buffer, with any records that are only there. The file stays open. */
    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            buffer.close();
        } finally {
            lock.unlock();
        }
    }

    private void put(int type, byte[] body, int from, int to) throws IOException {
        if (!encryption.isOn()) {
            putAsItIs(type, body, from, to);
            return;
        }
        int length = to - from + encryption.overhead();
        byte[] stored = length <= encrypted.length ? encrypted : new byte[length];
        encrypted = length <= BUFFER_BYTES ? stored : encrypted;
        encryption.encrypt(LogRecord.contextOf(type, head, layout.last().salt()), body, from, to - from, stored, 0);
        putAsItIs(type, stored, 0, length);
    }

    private void putAsItIs(int type, byte[] body, int from, int to) throws IOException {
        new LogRecord(type, to - from, (int) (head - synced), LogRecord.checksum(body, from, to - from))
                .writeHeader(header, head, layout.last().salt());
        head = put(put(head, header, 0, header.length), body, from, to);
    }

    /** Returns where they end. The lock keeps the buffer open, which spares each copy the count of its uses. */
    private long put(long start, byte[] bytes, int from, int to) throws IOException {
        if (closed) {
            throw new IllegalStateException("the log is closed");
        }
        long end = start;
        for (int done = from; done < to; ) {
            if (end - written == BUFFER_BYTES) {
                head = end;
                drain();
            }
            int buffered = (int) (end - written);
            int part = Math.min(to - done, BUFFER_BYTES - buffered);
            buffer.bytes().put(buffered, bytes, done, part);
            done += part;
            end += part;
        }
        return end;
    }

    private void drain() throws IOException {
        int length = (int) (head - written);
        try {
            for (int done = 0; done < length; ) {
                long offset = layout.offsetOf(written + done);
                int part = (int) Math.min(length - done, layout.capacity() - offset);
                file.write(offset, buffer, done, part);
                done += part;
            }
        } catch (IOException e) {
            failure = e;
            throw e;
        }
        written = head;
        bytesWritten.add(length);
    }

    private void checkHealthy() throws IOException {
        if (failure != null) {
            throw new IOException("an earlier write to " + file.path() + " failed: " + failure.getMessage(), failure);
        }
    }
}
