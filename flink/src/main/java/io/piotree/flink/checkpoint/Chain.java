package io.piotree.flink.checkpoint;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint consists of. Its <i>slices</i> cut the keys into ranges, and each has all of a range as it was at
 * some checkpoint. Its <i>deltas</i> have the writes since, and each applies only where the slice is older than it.
 *
 * <p>Each checkpoint adds a delta, and earns as much <i>credit</i>, which later ones spend on writing the oldest slices
 * afresh. So the slices are swept as the OPQ is, no checkpoint has to write everything, and a delta is dropped once the
 * sweep has come round.
 *
 * @param number how many checkpoints it has been built up by
 * @param slices in order of key
 * @param deltas oldest first
 */
record Chain(long number, long credit, List<Slice> slices, List<Piece> deltas) {
    /** It ends where the next starts. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Slice(byte[] from, Piece piece) {}

    Stream<Piece> pieces() {
        return Stream.concat(slices.stream().map(Slice::piece), deltas.stream());
    }

    /** Null for the last. */
    byte @Nullable [] endOf(int slice) {
        return slice + 1 < slices.size() ? slices.get(slice + 1).from() : null;
    }

    /**
     * The oldest slices, as far as the credit goes. It waits until that pays for a whole one, lest they get ever
     * shorter.
     */
    BitSet due(long sliceBytes) {
        BitSet due = new BitSet();
        if (credit >= weight()) {
            due.set(0, slices.size());
        } else if (credit >= sliceBytes) {
            long left = credit;
            Iterator<Integer> oldestFirst = IntStream.range(0, slices.size())
                    .boxed()
                    .sorted(Comparator.comparingLong(i -> slices.get(i).piece().number()))
                    .iterator();
            while (left > 0) {
                int index = oldestFirst.next();
                due.set(index);
                left -= slices.get(index).piece().weight();
            }
        }
        return due;
    }

    /** The next chain, with these slices, and so far without a delta of its own. */
    Chain swept(List<Slice> after, long spent) {
        long oldest =
                after.stream().mapToLong(slice -> slice.piece().number()).min().orElseThrow();
        List<Piece> needed =
                deltas.stream().filter(delta -> delta.number() > oldest).toList();
        return new Chain(number + 1, oldest > number ? 0 : credit - spent, after, needed);
    }

    /**
     * The latest deltas, back to one that outweighs all that follow it; at least two. So few bytes are merged often.
     */
    List<Piece> toMerge() {
        int first = deltas.size() - 2;
        long weight = deltas.get(first).weight() + deltas.get(first + 1).weight();
        while (first > 0 && deltas.get(first - 1).weight() <= weight) {
            weight += deltas.get(--first).weight();
        }
        return deltas.subList(first, deltas.size());
    }

    /** With one more delta, if any, in place of so many of the latest. */
    Chain with(@Nullable Piece delta, int replaced, long earned) {
        List<Piece> after = Stream.concat(deltas.stream().limit(deltas.size() - replaced), Stream.ofNullable(delta))
                .toList();
        return new Chain(number, credit + earned, slices, after);
    }

    /** Those of a delta's writes that the slices lack. An append must not be applied twice. */
    Run unapplied(Run delta, long deltaNumber) {
        return delta.keeping(new Predicate<>() {
            private int slice;

            @Override
            public boolean test(byte[] key) {
                for (byte[] end; (end = endOf(slice)) != null && Arrays.compareUnsigned(key, end) >= 0; ) {
                    slice++;
                }
                return slices.get(slice).piece().number() < deltaNumber;
            }
        });
    }

    /** That of its slices. */
    long weight() {
        return slices.stream().mapToLong(slice -> slice.piece().weight()).sum();
    }
}
