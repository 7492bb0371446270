package io.piotree.flink.checkpoint;

import io.piotree.flink.store.Journal;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.core.fs.RefCountedFile;
import org.jspecify.annotations.Nullable;

/**
 * Which checkpoint the next may build on. It belongs to the task's thread.
 *
 * <p>Flink deletes the files of one that fails, and those that the latest complete one does not name. And it may tell
 * of either late, or never. So the <i>base</i> is one that is known to be complete, and whose files every later one
 * names.
 */
final class Lineage {
    private static final class Attempt {
        final long mark;

        /** Set by the checkpoint's own thread. */
        volatile @Nullable Chain chain;

        Attempt(long mark) {
            this.mark = mark;
        }
    }

    private final Journal journal;

    /** Those after the last that is known to be complete, but for any that are known to have failed. */
    private final NavigableMap<Long, Attempt> undecided = new TreeMap<>();

    private @Nullable Attempt base;

    /** Complete, and the base as soon as no later one is undecided, since none of those names its files. */
    private @Nullable Attempt heir;

    Lineage(Journal journal) {
        this.journal = journal;
    }

    /** For tables that hold just what this chain does. */
    void startFrom(Chain restored) {
        base = new Attempt(journal.mark());
        base.chain = restored;
    }

    /** Notes a checkpoint at its barrier, and returns what is to hear of its chain. */
    Consumer<Chain> begin(long id) {
        Attempt attempt = new Attempt(journal.mark());
        undecided.put(id, attempt);
        return chain -> attempt.chain = chain;
    }

    /** For the one just begun; or null if that must be full, after which the base's files may be gone. */
    Checkpoint.@Nullable Basis basis(Predicate<Piece> mayReuse) {
        Chain chain = base == null ? null : base.chain;
        List<RefCountedFile> writes =
                base != null && chain != null && chain.pieces().allMatch(mayReuse)
                        ? journal.lendSince(base.mark)
                        : null;
        if (chain == null || writes == null) {
            base = null;
            return null;
        }
        return new Checkpoint.Basis(chain, writes);
    }

    void completed(long id) {
        Attempt attempt = undecided.get(id);
        if (attempt != null) {
            heir = attempt;
            undecided.headMap(id, true).clear();
            succeed();
        }
    }

    void aborted(long id) {
        undecided.remove(id);
        succeed();
    }

    private void succeed() {
        if (heir != null && undecided.isEmpty()) {
            base = heir;
            heir = null;
            journal.forgetBefore(base.mark);
        }
    }
}
