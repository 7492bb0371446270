package io.piotree.flink.benchmark;

/** A record, with the answer that its operator must come to. */
public final class Event {
    /** Of a record that only fills the state. */
    static final long LOAD = -1;

    public long key;
    public int row;
    public byte[] payload;
    public long expected;

    public Event() {}

    Event(long key, int row, byte[] payload, long expected) {
        this.key = key;
        this.row = row;
        this.payload = payload;
        this.expected = expected;
    }

    void check(long answer) {
        if (answer != expected) {
            throw new AssertionError("key " + key + " gave " + answer + ", not " + expected);
        }
    }
}
