package io.piotree.engine.admin;

import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.read.Scan;
import io.piotree.engine.version.FeedState;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a copy takes of a tree: its entries as {@link Scan#whole} gives them, and nothing of the feed's archive. */
public final class WholeEntries implements EntryCursor, AutoCloseable {
    private final @Nullable Scan scan;

    private WholeEntries(@Nullable Scan scan) {
        this.scan = scan;
    }

    public static WholeEntries of(ReadPath reads, PinnedView snapshot, TreeState tree, Bounds keys) throws IOException {
        return new WholeEntries(tree.name().equals(FeedState.ARCHIVE) ? null : reads.probe(snapshot, tree.id(), keys));
    }

    /** Each stays as it is. */
    @Override
    public @Nullable Entry next() throws IOException {
        return scan != null && scan.next() ? scan.whole() : null;
    }

    @Override
    public void close() {
        if (scan != null) {
            scan.close();
        }
    }
}
