package io.piotree.baselines.flash;

import java.nio.ByteBuffer;

/** A node's bytes in memory, exactly as the chip holds them once they are saved. */
abstract class Image {
    // The first byte.
    static final byte LEAF = 1;
    static final byte INTERNAL = 2;
    static final byte APPEND_LEAF = 3;
    static final byte BUFFER = 4;

    /** The kind, a spare byte, and a count of entries. */
    static final int HEADER = 4;

    private static final int COUNT = 2;

    final Layout layout;
    final byte[] bytes;
    final ByteBuffer view;

    /** Whether it has changed in a way that needs erased pages. */
    boolean dirty;

    Image(Layout layout, byte[] bytes) {
        this.layout = layout;
        this.bytes = bytes;
        view = ByteBuffer.wrap(bytes);
    }

    final int count() {
        return view.getChar(COUNT);
    }

    final void setCount(int count) {
        view.putChar(COUNT, (char) count);
        dirty = true;
    }

    void save(int id, Translation translation) {
        if (dirty) {
            translation.write(id, bytes);
        }
    }
}
