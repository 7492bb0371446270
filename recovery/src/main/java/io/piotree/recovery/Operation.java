package io.piotree.recovery;

/** One change to one key. The arrays are not copied. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Operation(Kind kind, int tree, byte[] key, byte[] value) {
    public static final int MAX_KEY = 64 << 10;

    public static final int MAX_TREE = Integer.MAX_VALUE >> 2;
    /** The longest value that is kept in a leaf. */
    public static final int MAX_INLINE_VALUE = 8192;
    /** The longest that may be logged. The flush moves it outside. */
    public static final int MAX_LOGGED_VALUE = 64 << 10;

    /** The most bytes that the log adds to an operation's key and value. */
    public static final int OVERHEAD = 10;

    private static final byte[] NO_VALUE = {};

    /** The codes are part of the format, in the log and in the leaves. */
    public enum Kind {
        PUT(0),
        DELETE(1),
        /** The value lives outside the leaf, and the operation carries a reference to it. */
        PUT_OUTSIDE(2),
        /**
         * The value ends with a tag, which says when it expires or that it is operands. A reference may have one too.
         */
        TAGGED(3);

        private static final Kind[] BY_CODE = values();

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }

        public static Kind of(int code) {
            return BY_CODE[code];
        }
    }

    public static Operation put(int tree, byte[] key, byte[] value) {
        return new Operation(Kind.PUT, tree, key, value);
    }

    public static Operation delete(int tree, byte[] key) {
        return new Operation(Kind.DELETE, tree, key, NO_VALUE);
    }
}
