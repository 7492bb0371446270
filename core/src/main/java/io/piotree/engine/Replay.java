package io.piotree.engine;

import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.StoreParts;
import io.piotree.io.scratch.ScratchException;
import io.piotree.recovery.Redo;
import io.piotree.storage.Counter;
import java.io.IOException;

/** The redo pass of an open. It flushes as it goes, since the log may be that of a larger OPQ. */
record Replay(StoreParts store, FlushScheduler flusher) {
    /** A store that cannot be written has more in its log than its OPQ holds. */
    static final class OverBudgetException extends IOException {
        private static final long serialVersionUID = 1;
    }

    /** A read-only store throws {@link OverBudgetException}, unless it may overdraw. */
    void run(boolean overdraw) throws IOException {
        Redo.Counts counts = store.journal().redo((lsn, end, record, source) -> {
            store.commits().current().catalogue().checkTreesOf(record, source);
            store.commits().redo(record, lsn, end);
            if (store.health().isWritable()) {
                flusher.work().noteWhatDies(record, lsn);
                flusher.shortenChains(record);
                flushWhileOverBudget();
            } else if (store.health().isReadOnly() && !overdraw && isOverBudget()) {
                throw new OverBudgetException();
            }
        });
        store.commits().afterRedo();
        store.counters().add(Counter.IMAGES_UNDONE, store.journal().imagesUndone());
        store.counters().add(Counter.OPERATIONS_REDONE, counts.replayed());
        store.counters().add(Counter.OPERATIONS_NOT_REDONE, counts.skipped());
    }

    private boolean isOverBudget() {
        return store.commits().current().queueBytes() > store.memory().queueLimit();
    }

    private void flushWhileOverBudget() throws ScratchException {
        try {
            while (isOverBudget()
                    && store.health().isWritable()
                    && !flusher.work().isStuck()) {
                flusher.exclusively(flusher.work()::relieveQueue);
            }
        } catch (ScratchException e) {
            throw e;
        } catch (IOException e) {
            // The store can still be read, with the rest of the log in memory.
            store.health().fail(e);
        }
    }
}
