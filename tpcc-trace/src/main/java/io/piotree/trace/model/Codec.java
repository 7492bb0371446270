package io.piotree.trace.model;

import java.nio.ByteBuffer;

/** A type's values as bytes. Encodings sort as their values do, and none is a prefix of another. */
interface Codec {
    /** Takes the value as PostgreSQL writes it, and refuses anything else with {@link IllegalArgumentException}. */
    byte[] encode(String value);

    /** Reads one value. Bytes that no value gives may yield nonsense, or any unchecked exception. */
    String decode(ByteBuffer in);

    /** The right kind of value, but too large. */
    final class OutOfRangeException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;
    }
}
