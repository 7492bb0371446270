package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.AlignedBuffer;
import io.piotree.io.Alignment;
import io.piotree.io.DamagedFileException;
import io.piotree.io.DiskFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log's live records in order, and tells a torn tail, which it drops, from damage, which it reports. One user
 * at a time, who also closes it.
 */
final class LogReader implements AutoCloseable {
    private static final int SMALLEST_TEAR_UNIT = 512;
    private static final int USUAL_WINDOW = 4 * LogLayout.GRAIN;
    private static final String UNREADABLE = "a record that had been synced cannot be read";

    private final DiskFile file;

    private final LogLayout layout;
    private final Encryption encryption;
    private final byte[] header = new byte[LogRecord.HEADER];
    private final AlignedBuffer window;
    private long fileSize;
    private long windowLsn;
    private int windowLength;

    private int span;
    private long lsn;
    private long end;
    private long synced;
    private int type;
    private byte[] stored = new byte[256];
    private byte[] body = stored;

    LogReader(DiskFile file, LogLayout layout, Encryption encryption) throws IOException {
        this(file, layout, encryption, USUAL_WINDOW);
    }

    /** One that reads up to so many bytes at a time, which is a multiple of the grain. */
    LogReader(DiskFile file, LogLayout layout, Encryption encryption, int windowBytes) throws IOException {
        this.encryption = encryption;
        this.file = file;
        this.fileSize = file.size();
        this.layout = layout;
        this.window = new AlignedBuffer(Math.min(windowBytes, layout.capacity()));
        this.end = layout.start();
        this.synced = layout.last().end();
    }

    /** Moves to the next record, passing over padding. */
    boolean next() throws IOException {
        return next(true);
    }

    /**
     * The same, for a log that another process may be writing: it can be asked again once it has found no more.
     *
     * @param searches whether to read the rest of the ring for a sign that the end is damage
     */
    boolean next(boolean searches) throws IOException {
        while (true) {
            LogLayout.Span current = layout.spans().get(span);
            boolean last = span == layout.spans().size() - 1;
            if (end >= current.end() && !last) {
                span++;
                end = layout.spans().get(span).start();
            } else if (end >= current.end() && layout.sealed()) {
                return false;
            } else if (!readOn(current, searches)) {
                return false;
            } else if (type != LogRecord.PAD) {
                return true;
            }
        }
    }

    private boolean readOn(LogLayout.Span current, boolean searches) throws IOException {
        if (readRecord(current.salt()) || readAgain(current.salt())) {
            return true;
        } else if (end < current.end()) {
            throw damageAtEnd(UNREADABLE);
        } else if (!searches || !laterRecordShowsSync()) {
            return false;
        } else if (readAgain(current.salt())) {
            // Another process has written it meanwhile.
            return true;
        }
        throw damageAtEnd(UNREADABLE);
    }

    /** After {@link #next} has failed, moves on to where a record can be read. Returns false if there is none. */
    boolean skipDamage() throws IOException {
        LogLayout.Span current = layout.spans().get(span);
        long at = nextHeader(Alignment.up(end + 1, SMALLEST_TEAR_UNIT), current.salt());
        if (at < 0 && span == layout.spans().size() - 1) {
            return false;
        }
        end = at < 0 ? current.end() : at;
        return true;
    }

    int type() {
        return type;
    }

    long lsn() {
        return lsn;
    }

    /** Where the record ends; or the log, once there is no next record. */
    long end() {
        return end;
    }

    /** How far the layout and the records so far show the log to have been synced. */
    long synced() {
        return synced;
    }

    /** Valid until the next record is read. */
    Decoder body() {
        return new Decoder(body, (int) (end - lsn) - LogRecord.framing(encryption), file.path(), layout.offsetOf(lsn));
    }

    DamagedFileException damageAtEnd(String problem) {
        return new DamagedFileException(file.path(), layout.offsetOf(end), problem);
    }

    /** The file stays open. */
    @Override
    public void close() {
        // So that nothing more is copied out of it.
        windowLength = 0;
        window.close();
    }

    private boolean readRecord(long salt) throws IOException {
        LogRecord record = headerAt(end, salt);
        if (record == null || record.length() > fileSize) {
            return false;
        }
        if (stored.length < record.length()) {
            stored = new byte[record.length()];
        }
        if (!read(end + LogRecord.HEADER, stored, record.length())
                || LogRecord.checksum(stored, 0, record.length()) != record.bodyChecksum()) {
            return false;
        }
        body = encryption.isOn() ? decrypt(record, salt) : stored;
        type = record.type();
        lsn = end;
        synced = Math.max(synced, lsn - record.unsynced());
        end += LogRecord.HEADER + record.length();
        return true;
    }

    /** No crash leaves a record whose checksums match and whose tag does not. */
    private byte[] decrypt(LogRecord record, long salt) throws DamagedFileException {
        byte[] plain = new byte[record.length()];
        if (!encryption.decrypt(LogRecord.contextOf(record.type(), end, salt), stored, 0, record.length(), plain, 0)) {
            throw damageAtEnd("a record is not authentic");
        }
        return plain;
    }

    /** A read that erred must not pass for the end of the log. */
    private boolean readAgain(long salt) throws IOException {
        windowLength = 0;
        fileSize = file.size();
        return readRecord(salt);
    }

    /** Whether the log was synced past where this reader is. */
    boolean laterRecordShowsSync() throws IOException {
        long salt = layout.spans().get(span).salt();
        for (long at = nextHeader(end, salt); at >= 0; ) {
            LogRecord record = headerAt(at, salt);
            // If it has gone, the ring has come round.
            if (record == null || at - record.unsynced() > end) {
                return true;
            }
            at = nextHeader(at + LogRecord.HEADER + record.length(), salt);
        }
        return false;
    }

    /** Or -1. The first record after a sync starts a tear unit, so the search can find its footing there. */
    private long nextHeader(long from, long salt) throws IOException {
        for (long at = from; at < layout.start() + layout.capacity(); ) {
            if (headerAt(at, salt) != null) {
                return at;
            } else if (layout.offsetOf(at) >= fileSize) {
                at += layout.capacity() - layout.offsetOf(at);
            } else {
                at = Alignment.up(at + 1, SMALLEST_TEAR_UNIT);
            }
        }
        return -1;
    }

    private @Nullable LogRecord headerAt(long at, long salt) throws IOException {
        return read(at, header, header.length) ? LogRecord.readHeader(header, at, salt) : null;
    }

    /** Returns false if the file ends first. */
    private boolean read(long from, byte[] into, int length) throws IOException {
        for (int done = 0; done < length; ) {
            long at = from + done;
            if ((at < windowLsn || at >= windowLsn + windowLength) && !moveWindow(at, from + length)) {
                return false;
            }
            int part = (int) Math.min(length - done, windowLsn + windowLength - at);
            window.bytes().get((int) (at - windowLsn), into, done, part);
            done += part;
        }
        return true;
    }

    /** For a read from one LSN up to another. Returns false if the file ends before the first. */
    private boolean moveWindow(long from, long to) throws IOException {
        long offset = layout.offsetOf(from);
        if (offset >= fileSize) {
            return false;
        }
        long start = Alignment.down(offset, LogLayout.GRAIN);
        int length = (int) Math.min(window.capacity(), layout.capacity() - start);
        windowLsn = from - (offset - start);
        windowLength = 0;
        if (layout.sealed() && to <= layout.last().end()) {
            // Past its end the file may be in use, and a direct read would have to wait for that to be written.
            length = (int) Math.min(length, Alignment.up(layout.last().end() - windowLsn, file.tearUnit()));
        }
        int inFile = (int) Math.min(length, fileSize - start);
        if (file.readUpTo(start, window, 0, length) < inFile) {
            throw new IOException("a read of " + file.path() + " at offset " + start + " was cut short");
        }
        windowLength = inFile;
        return true;
    }
}
