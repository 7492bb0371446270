package io.piotree.engine.flush;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.version.Epoch;
import io.piotree.opq.Page;
import io.piotree.slab.SwapExtent;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves the OPQ's pages that only old readers have to the data file, so that a reader may stay for as long as it likes.
 * Guarded by the flush lock.
 */
final class PageSwaps {
    private final StoreParts store;
    private final Commits commits;

    /** The background found no room in this epoch. Only a flush can win some. */
    private volatile @Nullable Epoch full;

    PageSwaps(StoreParts store) {
        this.store = store;
        this.commits = store.commits();
    }

    /** Any thread may ask. */
    boolean isNeeded() {
        return commits.versions().pages().keptBytes() > store.memory().keptPagesLimit();
    }

    /** Likewise. */
    boolean isDue() {
        return isNeeded() && full != commits.current().epoch();
    }

    /** Swaps out some pages, unless their readers turn out to have gone. */
    void step() throws IOException {
        commits.reclaimPages();
        for (long bytes = store.settings().flushBytes() / 4; isNeeded(); bytes /= 4) {
            try {
                swapOut(bytes);
                return;
            } catch (OutOfRoomException e) {
                if (bytes < store.data().blockSize()) {
                    full = commits.current().epoch();
                    throw e;
                }
            }
        }
    }

    private void swapOut(long bytes) throws IOException {
        List<Page> pages = new ArrayList<>();
        byte[] image = commits.withLock(() -> {
            pages.addAll(commits.versions().pages().oldest(bytes));
            return SwapExtent.imageOf(pages);
        });
        if (pages.isEmpty()) {
            return;
        }
        SwapExtent extent = new SwapExtent(store.data(), store.space().allocate(false));
        try {
            extent.write(image, pages);
            // Not for a crash, but readers must outlast a later sync that fails.
            store.data().sync();
            commits.locked(() -> commits.versions().pages().swapOut(pages, image, extent));
        } finally {
            commits.locked(extent::close);
        }
        commits.reclaimPages();
        store.counters().add(Counter.SWAPS, 1);
    }
}
