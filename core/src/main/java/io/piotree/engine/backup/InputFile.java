package io.piotree.engine.backup;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A file that is read into arrays. One user at a time. */
final class InputFile implements Closeable {
    private static final int BUFFER = 128 << 10;

    private final DiskFile file;
    private final AlignedBuffer buffer;

    /** A file that is absent is damaged. */
    InputFile(Disk disk, String name) throws IOException {
        try {
            file = disk.open(name, Disk.Access.BUFFERED);
        } catch (NoSuchFileException e) {
            throw new DamagedFileException(disk.directory().resolve(name), 0, "the file is missing");
        }
        buffer = new AlignedBuffer(BUFFER);
    }

    Path path() {
        return file.path();
    }

    long length() throws IOException {
        return file.size();
    }

    byte[] read(long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int at = 0; at < length; at += BUFFER) {
            int count = Math.min(BUFFER, length - at);
            file.read(position + at, buffer, 0, count);
            buffer.get(0, bytes, at, count);
        }
        return bytes;
    }

    DamagedFileException damage(long offset, String problem) {
        return new DamagedFileException(path(), offset, problem);
    }

    @Override
    public void close() throws IOException {
        try (buffer) {
            file.close();
        }
    }
}
