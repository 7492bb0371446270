package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import io.piotree.entry.EntryList;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutsideValue;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * When the entries in a node and beneath it expire, for one that has any that do.
 *
 * @param due when enough of some leaf or buffer has expired to repay rewriting it
 * @param gone when all has
 */
public record Lifetime(long due, long gone) {
    static final int BYTES = 12;

    /** A node is rewritten once this part of it is dead, which bounds both the waste and the rewriting. */
    private static final int DEAD_PART = 4;

    /** Or when the last of its entries to expire has, if those were this part of it. The same goes for runs. */
    public static final int LEAST_PART = 8;

    private static final int WEIGHT_BITS = 15;

    /** Null if none of them expires. */
    public static @Nullable Lifetime of(EntryList entries, int from, int to) {
        int first = from;
        while (first < to && entries.expiry(first) == Tag.NEVER) {
            first++;
        }
        if (first == to) {
            return null;
        }
        long[] sorted = new long[to - from];
        int unit = 1
                + (IntStream.range(from, to).map(i -> bytesOf(entries, i)).max().orElse(0) >>> WEIGHT_BITS);
        long total = 0;
        for (int i = from; i < to; i++) {
            int weight = bytesOf(entries, i) / unit;
            sorted[i - from] = entries.expiry(i) << WEIGHT_BITS | weight;
            total += weight;
        }
        Arrays.sort(sorted);
        long due = Tag.NEVER;
        long dead = 0;
        for (int i = 0; i < sorted.length && sorted[i] >>> WEIGHT_BITS != Tag.NEVER && dead * DEAD_PART < total; i++) {
            dead += sorted[i] & ((1 << WEIGHT_BITS) - 1);
            due = sorted[i] >>> WEIGHT_BITS;
        }
        return new Lifetime(dead * LEAST_PART < total ? Tag.NEVER : due, sorted[sorted.length - 1] >>> WEIGHT_BITS);
    }

    /** That of two nodes together. */
    public static @Nullable Lifetime of(@Nullable Lifetime a, @Nullable Lifetime b) {
        if (a == null || b == null) {
            Lifetime some = a == null ? b : a;
            return some == null ? null : new Lifetime(some.due, Tag.NEVER);
        }
        return new Lifetime(Math.min(a.due, b.due), Math.max(a.gone, b.gone));
    }

    /** That of a new run, which makes nothing due while the runs are so small beside what they lie over. */
    public static @Nullable Lifetime ofRun(EntryList entries, int from, int to, boolean isSmall) {
        Lifetime own = of(entries, from, to);
        return own != null && isSmall && entries.count(Kind.PUT_OUTSIDE, from, to) == 0
                ? new Lifetime(Tag.NEVER, own.gone)
                : own;
    }

    /** Whether a node of this lifetime may hold an entry that expires then. */
    public static boolean allows(@Nullable Lifetime lifetime, long expiry) {
        return lifetime == null ? expiry == Tag.NEVER : expiry <= lifetime.gone;
    }

    static Lifetime decode(byte[] bytes, int at) {
        return new Lifetime(Bytes.getU48(bytes, at), Bytes.getU48(bytes, at + BYTES / 2));
    }

    void encode(byte[] bytes, int at) {
        Bytes.putU48(bytes, at, due);
        Bytes.putU48(bytes, at + BYTES / 2, gone);
    }

    private static int bytesOf(EntryList entries, int i) {
        int value = entries.kind(i) == Kind.PUT_OUTSIDE
                ? OutsideValue.storedLengthAt(entries.array(), entries.offset(i) + entries.keyLength(i))
                : entries.valueLength(i);
        return 1 + entries.keyLength(i) + value;
    }
}
