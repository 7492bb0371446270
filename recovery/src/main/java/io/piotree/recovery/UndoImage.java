package io.piotree.recovery;

import io.piotree.io.DamagedFileException;

/** The paper's flush undo record: the live bytes at the start of a tear unit that a flush is about to overwrite. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record UndoImage(long position, byte[] bytes) {
    /** The most bytes that its encoding adds to an image. */
    static final int OVERHEAD = 12;

    Encoder encode() {
        return new Encoder(OVERHEAD + bytes.length).number(position).bytes(bytes);
    }

    static UndoImage decode(Decoder in) throws DamagedFileException {
        return new UndoImage(in.number(), in.bytes());
    }
}
