package io.piotree.io;

import java.util.ArrayList;
import java.util.List;

/** The requests of one psync call, each between a range of a file and a range of one buffer. */
public record IoBatch(Direction direction, AlignedBuffer buffer, List<Request> requests) {
    /** Moves {@code length} bytes between {@code position} in the file and {@code offset} in the buffer. */
    public record Request(long position, int offset, int length) {}

    /** An empty batch, to be added to. */
    public IoBatch(Direction direction, AlignedBuffer buffer) {
        this(direction, buffer, new ArrayList<>());
    }

    public void add(long position, int offset, int length) {
        requests.add(new Request(position, offset, length));
    }
}
