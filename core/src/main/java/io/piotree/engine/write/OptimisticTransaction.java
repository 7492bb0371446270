package io.piotree.engine.write;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.commit.Commits.Outcome;
import io.piotree.engine.commit.IoCall;
import io.piotree.engine.commit.ReadSet;
import io.piotree.engine.commit.Verdict;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.read.Scan;
import io.piotree.engine.staging.OwnReads;
import io.piotree.engine.staging.OwnWrites;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.io.os.Uses;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.Counter;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One try at an optimistic transaction. It reads a snapshot and notes what it has looked at; its writes are applied
 * only if none of that has changed. That is as if all of it had happened at the commit. One user at a time.
 */
public final class OptimisticTransaction implements AutoCloseable {
    private final StoreParts store;
    private final ReadPath reads;
    private final WritePath writer;
    private final LargeCommits large;
    private final PinnedView snapshot;
    private final OwnReads read;
    private final OwnWrites written;

    /** Another thread may end the snapshot. What the transaction holds is released once no call is using it. */
    private final Uses uses;

    public OptimisticTransaction(StoreParts store, ReadPath reads, WritePath writer, LargeCommits large)
            throws IOException {
        this.store = store;
        this.reads = reads;
        this.writer = writer;
        this.large = large;
        Commits.Watch watch = store.commits().watch();
        read = new OwnReads(store, watch.mark());
        written = large.newWrites();
        uses = new Uses(releasing(store.commits(), watch.mark(), read, written));
        snapshot = reads.open(watch.pinned(), "transaction");
        snapshot.whenEnded(uses::close);
    }

    public byte @Nullable [] get(int tree, byte[] key) throws IOException {
        return using(() -> {
                    return Optional.ofNullable(get(tree, key, written.find(tree, key)));
                })
                .orElse(null);
    }

    public List<byte @Nullable []> getAll(int tree, byte[][] keys) throws IOException {
        return using(() -> {
            List<@Nullable Entry> own = new ArrayList<>();
            List<byte[]> others = new ArrayList<>();
            for (byte[] key : keys) {
                Entry entry = written.find(tree, key);
                own.add(entry);
                if (entry == null) {
                    read.add(tree, key);
                    others.add(key);
                }
            }
            Iterator<byte @Nullable []> committed =
                    reads.getAll(snapshot, tree, others.toArray(byte[][]::new)).iterator();
            List<byte @Nullable []> values = new ArrayList<>();
            for (int i = 0; i < keys.length; i++) {
                values.add(own.get(i) == null ? committed.next() : get(tree, keys[i], own.get(i)));
            }
            return values;
        });
    }

    private byte @Nullable [] get(int tree, byte[] key, @Nullable Entry own) throws IOException {
        if (own == null || own.isOpen()) {
            read.add(tree, key);
        }
        return reads.get(snapshot, tree, key, own);
    }

    /** The scan sees the transaction's writes so far, and outlives it. */
    public Scan scan(int tree, Bounds bounds) throws IOException {
        return using(() -> {
            OwnWrites.View own = written.asOfNow(tree);
            return holding(own, reads.scan(snapshot, tree, bounds, overlay(tree, own)));
        });
    }

    /** The same, for a scan that will soon stop. */
    Scan probe(int tree, Bounds bounds) throws IOException {
        return using(() -> {
            OwnWrites.View own = written.asOfNow(tree);
            return holding(own, reads.probe(snapshot, tree, bounds, overlay(tree, own)));
        });
    }

    /** Takes an operation whose arrays it may keep. */
    public void add(Operation operation) throws IOException {
        using(() -> {
            snapshot.version().catalogue().checkNotDropped(operation.tree());
            written.add(operation);
            return true;
        });
    }

    /** Takes bounds that it may keep. */
    public void deleteRange(int tree, Bounds range) throws IOException {
        using(() -> {
            snapshot.version().catalogue().checkNotDropped(tree);
            FlushRange logged = RangeDeletes.toLog(tree, range);
            if (logged != null) {
                written.deleteRange(logged);
            }
            return true;
        });
    }

    /** Returns false, with nothing applied, on a conflict. */
    public boolean commit() throws IOException {
        return using(() -> {
            if (written.counts().isEmpty()) {
                return true;
            }
            read.finish();
            boolean applied = (written.fitTheLog() && read.isInMemory())
                    ? log(written.record())
                    : large.write(written, read.spans(), this::checkAndLetGo);
            store.counters().add(Counter.CONFLICTS, applied ? 0 : 1);
            return applied;
        });
    }

    @Override
    public void close() {
        snapshot.close();
    }

    private boolean log(LogicalRedo record) throws IOException {
        ReadSet seen = read.latest();
        Outcome outcome = writer.write(record, written.counts(), seen);
        while (seen != null && outcome == Outcome.UNSURE) {
            store.commits().guard(seen);
            try {
                outcome = rereads(seen) ? writer.write(record, written.counts(), seen) : Outcome.CONFLICT;
            } finally {
                store.commits().unguard(seen);
            }
        }
        return outcome == Outcome.LOGGED;
    }

    /** The snapshot would keep all that the commit flushes. */
    private boolean checkAndLetGo() throws IOException {
        try (snapshot) {
            return read.allPass(this::isUnchanged);
        }
    }

    private boolean isUnchanged(ReadSet seen) throws IOException {
        Verdict verdict = store.commits().check(seen);
        return verdict == Verdict.UNKNOWN ? rereads(seen) : verdict == Verdict.UNCHANGED;
    }

    private boolean rereads(ReadSet seen) throws IOException {
        store.counters().add(Counter.REREADS, 1);
        return Rereading.findsNoChange(reads, snapshot, seen.keys());
    }

    private ReadPath.Overlay overlay(int tree, OwnWrites.View own) {
        return (committed, bounds) -> {
            EntryCursor merged = own.over(committed, bounds);
            if (!uses.tryEnter()) {
                return merged;
            }
            try {
                return read.noting(tree, bounds, merged);
            } finally {
                uses.leave();
            }
        };
    }

    private static Scan holding(OwnWrites.View own, Scan scan) {
        scan.whenEnded(own.hold());
        return scan;
    }

    private <T> T using(IoCall<T> call) throws IOException {
        // It fails to enter only once the snapshot has ended, which then says why.
        do {
            snapshot.check();
        } while (!uses.tryEnter());
        try {
            return call.run();
        } finally {
            uses.leave();
            Reference.reachabilityFence(snapshot);
        }
    }

    /** Static, since it must not refer to the snapshot. */
    private static Runnable releasing(Commits commits, long mark, OwnReads read, OwnWrites written) {
        return () -> {
            commits.unwatch(mark);
            read.close();
            written.close();
        };
    }
}
