package io.piotree.kafka.stores;

import io.piotree.kafka.state.Walk;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/** The wanted entries of one segment after another. Each is opened when the last has ended. */
final class ChainedWalk implements Walk {
    private final long[] segments;
    private final boolean descending;
    private final LongFunction<Walk> open;
    private final Predicate<byte[]> wanted;

    private int opened;
    private Walk current = Walk.EMPTY;
    private byte[] key = {};

    /** Takes the segments ascending. */
    ChainedWalk(long[] segments, boolean descending, LongFunction<Walk> open, Predicate<byte[]> wanted) {
        this.segments = segments;
        this.descending = descending;
        this.open = open;
        this.wanted = wanted;
    }

    @Override
    public boolean next() {
        while (true) {
            while (current.next()) {
                key = current.key();
                if (wanted.test(key)) {
                    return true;
                }
            }
            current.close();
            current = Walk.EMPTY;
            if (opened == segments.length) {
                return false;
            }
            current = open.apply(segments[descending ? segments.length - 1 - opened : opened]);
            opened++;
        }
    }

    @Override
    public byte[] key() {
        return key;
    }

    @Override
    public byte[] value() {
        return current.value();
    }

    @Override
    public void close() {
        current.close();
    }
}
