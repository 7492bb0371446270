package io.piotree.flink.store;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.flink.core.fs.RefCountedFile;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The writes since the last checkpoint that is known to be complete, in local files, with a <i>mark</i> at each
 * barrier. It starts at the first mark. Once it would be cheaper to read the whole store, it gives up until the next.
 * It belongs to the task's thread, which lends sealed files to checkpoints.
 */
public final class Journal {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
    private static final long OFF = Long.MAX_VALUE;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final long ALWAYS_ALLOWED = 1 << 20;

    /** The writes from one mark to the next. */
    private record Segment(long mark, RefCountedFile file, long bytes) {}

    private final Path directory;
    private final LongSupplier storeBytes;
    private final Deque<Segment> sealed = new ArrayDeque<>();

    private DataOutputSerializer buffer = new DataOutputSerializer(256);
    private long mark;
    private long openBytes;

    /** The earliest mark since which it has every write. */
    private long reach = OFF;

    Journal(Path directory, LongSupplier storeBytes) {
        this.directory = directory;
        this.storeBytes = storeBytes;
    }

    void record(Write.Kind kind, int table, byte[] key, byte[] value) {
        if (reach == OFF) {
            return;
        }
        try {
            buffer.writeByte(kind.code());
            buffer.writeInt(Write.TABLE_BYTES + key.length);
            buffer.writeInt(value.length);
            buffer.writeShort(table);
            buffer.write(key);
            buffer.write(value);
            if (buffer.length() >= BUFFER_BYTES) {
                spill();
            }
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** The next write of a segment's file, or null at its end. */
    public static @Nullable Write read(DataInputStream in) throws IOException {
        int code = in.read();
        if (code < 0) {
            return null;
        }
        Write write = new Write(Write.Kind.of(code), new byte[in.readInt()], new byte[in.readInt()]);
        in.readFully(write.key());
        in.readFully(write.value());
        return write;
    }

    /** Makes a mark, and returns it. */
    public long mark() {
        try {
            if (buffer.length() > 0) {
                spill();
            }
        } catch (IOException e) {
            giveUp(e);
        }
        seal();
        mark++;
        reach = Math.min(reach, mark);
        return mark;
    }

    /** The files from that mark to the latest, which the caller must release; or null if it lacks any. */
    public @Nullable List<RefCountedFile> lendSince(long earlier) {
        if (earlier < reach) {
            return null;
        }
        List<RefCountedFile> files = sealed.stream()
                .filter(segment -> segment.mark() >= earlier)
                .map(Segment::file)
                .toList();
        files.forEach(RefCountedFile::retain);
        return files;
    }

    public void forgetBefore(long needed) {
        while (!sealed.isEmpty() && sealed.getFirst().mark() < needed) {
            sealed.removeFirst().file().release();
        }
        reach = Math.max(reach, needed);
    }

    private void spill() throws IOException {
        int length = buffer.length();
        long bytes =
                openBytes + length + sealed.stream().mapToLong(Segment::bytes).sum();
        if (bytes > ALWAYS_ALLOWED && bytes > 2 * storeBytes.getAsLong()) {
            stop();
            return;
        }
        openBytes += length;
        try (OutputStream out = new FileOutputStream(openFile(), true)) {
            out.write(buffer.getSharedBuffer(), 0, length);
        }
        emptyBuffer();
    }

    private void giveUp(IOException cause) {
        LOG.warn("Cannot write the journal in {}, so the next checkpoint will be a full one.", directory, cause);
        stop();
    }

    private void stop() {
        emptyBuffer();
        seal();
        forgetBefore(OFF);
    }

    private void seal() {
        if (openBytes > 0) {
            sealed.addLast(new Segment(mark, new RefCountedFile(openFile()), openBytes));
            openBytes = 0;
        }
    }

    private void emptyBuffer() {
        if (buffer.length() > 2 * BUFFER_BYTES) {
            buffer = new DataOutputSerializer(BUFFER_BYTES);
        }
        buffer.clear();
    }

    private File openFile() {
        return directory.resolve("journal-" + mark).toFile();
    }
}
