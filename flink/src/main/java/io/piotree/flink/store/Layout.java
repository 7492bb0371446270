package io.piotree.flink.store;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** What a table's entries are. Their keys, and but for a list's their values, are those of a canonical savepoint. */
public enum Layout {
    /** An entry for each key and namespace: of value, reducing and aggregating state. */
    VALUE,

    /** The same, of elements that each follow a comma, so that to add some is to append bytes. */
    LIST,

    /** An entry for each of a map's, whose value follows a byte that is 1 if it is null. */
    MAP,

    /** A key for each timer. */
    QUEUE;

    public static final byte COMMA = ',';

    public byte[] toCanonical(byte[] value) {
        return this == LIST ? Arrays.copyOfRange(value, 1, value.length) : value;
    }

    public byte[] fromCanonical(byte[] value) {
        return this == LIST
                ? ByteBuffer.allocate(1 + value.length).put(COMMA).put(value).array()
                : value;
    }
}
