package io.piotree.engine.backup;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import java.io.Closeable;
import java.io.IOException;

/** A new file, written from its start to its end. */
final class OutputFile implements Closeable {
    private static final int BUFFER = 256 << 10;

    private final DiskFile file;
    private final AlignedBuffer buffer;
    private long written;
    private int buffered;

    OutputFile(Disk disk, String name) throws IOException {
        disk.create(name, 0);
        file = disk.open(name, Disk.Access.BUFFERED);
        buffer = new AlignedBuffer(BUFFER);
    }

    long length() {
        return written + buffered;
    }

    void append(byte[] bytes) throws IOException {
        for (int at = 0; at < bytes.length; ) {
            int count = Math.min(bytes.length - at, BUFFER - buffered);
            buffer.put(buffered, bytes, at, count);
            buffered += count;
            at += count;
            if (buffered == BUFFER) {
                flush();
            }
        }
    }

    /** Makes its bytes durable, but not its name. */
    void finish() throws IOException {
        flush();
        file.sync();
    }

    private void flush() throws IOException {
        file.grow(length());
        file.write(written, buffer, 0, buffered);
        written += buffered;
        buffered = 0;
    }

    @Override
    public void close() throws IOException {
        try (buffer) {
            file.close();
        }
    }
}
