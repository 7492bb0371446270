package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import io.piotree.entry.EntryList;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutsideValue;
import java.util.Arrays;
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

    private static final int SAMPLES = 32;

    /** Null if none of them expires. */
    public static @Nullable Lifetime of(EntryList entries, int from, int to) {
        long all = 0;
        long expiring = 0;
        long last = 0;
        for (int i = from; i < to; i++) {
            long expiry = entries.expiry(i);
            all += bytesOf(entries, i);
            if (expiry != Tag.NEVER) {
                expiring += bytesOf(entries, i);
                last = Math.max(last, expiry);
            }
        }
        if (expiring * LEAST_PART < all) {
            return expiring == 0 ? null : new Lifetime(Tag.NEVER, Tag.NEVER);
        }
        int due = (int) (SAMPLES * all / (DEAD_PART * expiring));
        return new Lifetime(
                due < SAMPLES ? sample(entries, from, expiring)[due] : last, expiring == all ? last : Tag.NEVER);
    }

    /** The expiries of evenly spaced bytes among so many that have one, sorted. */
    private static long[] sample(EntryList entries, int from, long expiring) {
        long[] sample = new long[SAMPLES];
        long passed = 0;
        for (int i = from, taken = 0; taken < SAMPLES; i++) {
            passed += entries.expiry(i) == Tag.NEVER ? 0 : bytesOf(entries, i);
            for (; taken < SAMPLES && passed * 2 * SAMPLES > expiring * (2L * taken + 1); taken++) {
                sample[taken] = entries.expiry(i);
            }
        }
        Arrays.sort(sample);
        return sample;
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
