package io.piotree.engine;

import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.NodeWriter;
import io.piotree.tree.Repack;
import io.piotree.tree.Root;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Packs the trees at the start of the data file, and gives the rest back. Each step is logged as a flush, so a crash
 * loses only the progress, and other flushes come between them.
 *
 * <p>Leaves written into the holes that others leave would fill only about three quarters of the space. So there are
 * two passes: the first clears the start of the file, and the second fills it, in key order.
 */
final class Compaction {
    private final Store store;
    private final Flusher flusher;

    /** Where the next step starts, or null at the end of a pass. */
    private @Nullable Position next;

    Compaction(Store store, Flusher flusher) {
        this.store = store;
        this.flusher = flusher;
    }

    void run() throws IOException {
        do {
            flusher.exclusively(flusher::reclaim);
        } while (flusher.hasToReclaim());
        flusher.checkpoint();
        pass(store.space().heldBytes());
        pass(0);
        flusher.checkpoint();
    }

    private void pass(long floor) throws IOException {
        next = Position.START;
        for (Position from = next; from != null; from = next) {
            Position start = from;
            flusher.exclusively(() -> step(start, floor));
        }
    }

    private void step(Position from, long floor) throws IOException {
        next = null;
        for (TreeState tree : store.commits().current().catalogue().treesFrom(from.tree())) {
            Root root = tree.root();
            if (root != null) {
                repack(tree.id(), root, tree.id() == from.tree() ? from.key() : Keys.LEAST, floor);
                return;
            }
        }
    }

    private void repack(int tree, Root root, byte[] from, long floor) throws IOException {
        for (long bytes = store.settings().stepBytes(); ; bytes /= 4) {
            store.retired().reclaim();
            try (NodeWriter writer =
                    store.nodeWriter(store.space().allocate(true).beyond(floor))) {
                Repack repack = new Repack(store.flushNodes(), writer, from, bytes);
                Edit edit = Edit.ofRoot(tree, repack.run(root));
                writer.finish();
                flusher.orFail(() -> {
                    store.data().sync();
                    store.rearrange(edit, writer);
                });
                store.counters().add(Counter.COMPACTION_STEPS, 1);
                next = Position.after(new FlushRange(tree, from, repack.next()));
                return;
            } catch (OutOfRoomException e) {
                // A smaller step may fit, and frees room for the next.
                if (bytes < store.data().blockSize()) {
                    throw e;
                }
            }
        }
    }
}
