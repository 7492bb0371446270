package io.piotree.engine.write;

import io.piotree.engine.commit.KeyRanges;
import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.read.Scan;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import io.piotree.tree.node.UnmergedException;
import java.io.IOException;
import java.util.Arrays;

/**
 * Checks a transaction's reads by making them again, for when the store has no list of what has been written since. If
 * every answer is the same, the transaction might as well have run now.
 */
final class Rereading {
    private final ReadPath reads;
    private final PinnedView then;
    private final PinnedView now;

    private Rereading(ReadPath reads, PinnedView then, PinnedView now) {
        this.reads = reads;
        this.then = then;
        this.now = now;
    }

    static boolean findsNoChange(ReadPath reads, PinnedView since, KeyRanges keys) throws IOException {
        try (PinnedView now = reads.snapshot()) {
            Rereading again = new Rereading(reads, since, now);
            for (FlushRange range : keys.ranges()) {
                if (!again.isSame(range)) {
                    return false;
                }
            }
            return true;
        } catch (UnmergedException e) {
            // Then nobody can say.
            return false;
        }
    }

    private boolean isSame(FlushRange range) throws IOException {
        int tree = range.tree();
        if (!now.version().catalogue().has(tree)) {
            return false;
        }
        TreeState was = then.version().tree(tree);
        TreeState is = now.version().tree(tree);
        if (was.equals(is) && is.queue().isEmpty()) {
            return true;
        }
        if (Arrays.equals(range.high(), Keys.after(range.low()))) {
            return Arrays.equals(reads.get(then, tree, range.low()), reads.get(now, tree, range.low()));
        }
        try (Scan before = reads.probe(then, tree, Bounds.of(range));
                Scan after = reads.probe(now, tree, Bounds.of(range))) {
            while (before.next()) {
                if (!after.next()
                        || !Arrays.equals(before.key(), after.key())
                        || !Arrays.equals(before.value(), after.value())) {
                    return false;
                }
            }
            return !after.next();
        }
    }
}
