package io.piotree.trace.model;

/** One line of a trace, with its keys encoded. */
public sealed interface Operation {
    Kind kind();

    /** The id of its index. */
    int index();

    /** Where it stands in its file, counting from one: a line of text, or an operation of the binary form. */
    long place();

    /** A load, an insert or a delete. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    record Write(Kind kind, int index, byte[] entry, long place) implements Operation {}

    /** A search, whose bounds are the same, or a range. It should find {@code rows} entries, and stops there. */
    record Read(Kind kind, int index, Bound from, Bound to, long rows, long place) implements Operation {}
}
