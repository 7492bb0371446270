package io.piotree.engine.backup;

import io.piotree.entry.Keys;
import io.piotree.io.DamagedFileException;
import java.io.IOException;
import java.nio.file.Path;

/** Reads the stream in some frames that lie in a row. It trusts no length, and reports nonsense as damage. */
final class FrameReader {
    interface Frames {
        Frame at(long offset) throws IOException;
    }

    private final Frames frames;
    private final Path file;
    private final long end;
    private Frame frame;
    private long offset;
    private int at;

    FrameReader(Frames frames, Path file, long start, long end) {
        this.frames = frames;
        this.file = file;
        this.end = end;
        this.offset = start;
        this.frame = new Frame(Keys.LEAST, start);
    }

    boolean hasMore() {
        return at < frame.bytes().length || frame.end() < end;
    }

    long number() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            fill();
            byte next = frame.bytes()[at++];
            value |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw damage("a number does not end");
    }

    int number(int least, int most) throws IOException {
        long value = number();
        if (value < least || value > most) {
            throw damage("a number is " + value + " where it must be from " + least + " to " + most);
        }
        return (int) value;
    }

    byte[] bytes(int longest) throws IOException {
        int length = number(0, longest);
        long framesLeft = (end - frame.end()) / Frame.SHORTEST_STORED;
        if ((length - (frame.bytes().length - at)) / Frame.LONGEST > framesLeft) {
            throw damage("a length runs past the end");
        }
        byte[] bytes = new byte[length];
        read(bytes, 0);
        return bytes;
    }

    /** Fills the array from this index on. */
    void read(byte[] into, int from) throws IOException {
        for (int filled = from; filled < into.length; ) {
            fill();
            int count = Math.min(into.length - filled, frame.bytes().length - at);
            System.arraycopy(frame.bytes(), at, into, filled, count);
            at += count;
            filled += count;
        }
    }

    /** The rest of one frame. */
    byte[] nextFrame() throws IOException {
        fill();
        byte[] rest = new byte[frame.bytes().length - at];
        read(rest, 0);
        return rest;
    }

    DamagedFileException damage(String problem) {
        return new DamagedFileException(file, offset, problem);
    }

    private void fill() throws IOException {
        if (at == frame.bytes().length) {
            if (frame.end() == end) {
                throw damage("a record runs past the end");
            }
            offset = frame.end();
            frame = frames.at(offset);
            at = 0;
        }
    }
}
