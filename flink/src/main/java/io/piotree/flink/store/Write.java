package io.piotree.flink.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One write, as a checkpoint has it. Its key starts with its table's number in two bytes, so all of a subtask's state
 * is in one order. A delete's value is empty.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Write(Kind kind, byte[] key, byte[] value) {
    public static final byte[] NOTHING = {};

    static final int TABLE_BYTES = 2;

    /** What a write does. The codes are stored. */
    public enum Kind {
        PUT(1),
        DELETE(2),
        APPEND(3);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }

        public static Kind of(int code) throws IOException {
            return switch (code) {
                case 1 -> PUT;
                case 2 -> DELETE;
                case 3 -> APPEND;
                default -> throw new IOException("no kind of write has the code " + code);
            };
        }
    }

    public static byte[] keyOf(int table, byte[] keyInTable) {
        return ByteBuffer.allocate(TABLE_BYTES + keyInTable.length)
                .putShort((short) table)
                .put(keyInTable)
                .array();
    }

    public static int tableOf(byte[] key) {
        return ByteBuffer.wrap(key).getShort();
    }

    public static byte[] inTable(byte[] key) {
        return Arrays.copyOfRange(key, TABLE_BYTES, key.length);
    }

    public long weight() {
        return (long) key.length + value.length;
    }
}
