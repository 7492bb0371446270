package io.piotree.engine.commit;

import io.piotree.engine.memory.Reservation;
import io.piotree.engine.memory.Share;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What has been written since the oldest open transaction began, for commits to be checked against. With none open it
 * keeps nothing, and past a limit it forgets the oldest writes. Guarded by the write lock.
 */
final class RecentWrites {
    /** A change, its array's header and its place in the queue. */
    private static final int CHANGE_BYTES = 48;

    private sealed interface Change {
        Verdict on(KeyRanges read);

        int bytes();
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record OfKey(int tree, byte[] key) implements Change {
        @Override
        public Verdict on(KeyRanges read) {
            return read.holds(tree, key) ? Verdict.CHANGED : Verdict.UNCHANGED;
        }

        @Override
        public int bytes() {
            return CHANGE_BYTES + key.length;
        }
    }

    private record OfRange(FlushRange range, Verdict within) implements Change {
        @Override
        public Verdict on(KeyRanges read) {
            return read.overlaps(range) ? within : Verdict.UNCHANGED;
        }

        @Override
        public int bytes() {
            return 2 * (CHANGE_BYTES + range.low().length);
        }
    }

    private final Share share;
    private final Reservation memory;

    /** Oldest first. A mark is the number of changes that had been added before it. */
    private final Deque<Change> changes = new ArrayDeque<>();

    /** How many transactions hold each mark. */
    private final NavigableMap<Long, Integer> marks = new TreeMap<>();

    /** Reads that are checked against each change as it comes, and what has been found. */
    private final Map<ReadSet, Verdict> guarded = new HashMap<>();

    private long added;
    private long bytes;

    RecentWrites(Share share) {
        this.share = share;
        this.memory = share.reservation();
    }

    long watch() {
        marks.merge(added, 1, Integer::sum);
        return added;
    }

    void unwatch(long mark) {
        marks.computeIfPresent(mark, (same, holders) -> holders == 1 ? null : holders - 1);
        keepAtMost(marks.isEmpty() ? 0 : added - marks.firstKey());
    }

    void add(LogicalRedo record) {
        if (!marks.isEmpty()) {
            record.operations()
                    .forEach(operation ->
                            add(new OfKey(operation.tree(), operation.key().clone())));
            record.ranges().forEach(range -> add(range, Verdict.CHANGED));
        }
    }

    /** Notes a change to all the keys of a range, or to some that are not listed. */
    void add(FlushRange range, Verdict within) {
        if (!marks.isEmpty()) {
            add(new OfRange(range, within));
        }
    }

    /** Anything may have changed. */
    void addUnknown() {
        guarded.replaceAll((reads, verdict) -> verdict.or(Verdict.UNKNOWN));
        keepAtMost(0);
        added++;
    }

    /** From now on only later changes count against these reads, and none of those is forgotten. */
    void guard(ReadSet reads) {
        guarded.put(reads, Verdict.UNCHANGED);
    }

    void unguard(ReadSet reads) {
        guarded.remove(reads);
    }

    Verdict check(ReadSet reads) {
        if (!marks.containsKey(reads.mark())) {
            return Verdict.CHANGED;
        }
        Verdict known = guarded.isEmpty() ? null : guarded.get(reads);
        if (known != null) {
            return known;
        }
        long since = added - reads.mark();
        Verdict verdict = since > changes.size() ? Verdict.UNKNOWN : Verdict.UNCHANGED;
        Iterator<Change> newestFirst = changes.descendingIterator();
        for (long left = Math.min(since, changes.size()); left > 0 && verdict != Verdict.CHANGED; left--) {
            verdict = verdict.or(newestFirst.next().on(reads.keys()));
        }
        return verdict;
    }

    private void add(Change change) {
        guarded.replaceAll((reads, verdict) -> verdict.or(change.on(reads.keys())));
        changes.addLast(change);
        added++;
        bytes += change.bytes();
        keepAtMost(Long.MAX_VALUE);
    }

    private void keepAtMost(long count) {
        while (changes.size() > count || bytes > share.recentWritesLimit()) {
            bytes -= changes.removeFirst().bytes();
        }
        memory.set(bytes);
    }
}
