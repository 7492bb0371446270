package io.piotree.engine.flush;

import io.piotree.engine.commit.IoCall;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.TreeState;
import io.piotree.recovery.FlushRange;
import io.piotree.storage.Counter;
import io.piotree.tree.check.Excision;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.UnreadableNodeException;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gets updates past damage. One that meets a node that it cannot read is run again once that has been taken out. */
public final class Excisions {
    /** How often an update is run again after a fault that turned out to have passed. */
    private static final int PATIENCE = 8;

    private Excisions() {}

    /**
     * Takes the ranges that the update visits, in order. It must start from the latest roots each time, and change
     * nothing if it cannot read a node. Call with the flush lock.
     */
    public static <T> T despiteDamage(StoreParts store, List<FlushRange> ranges, IoCall<T> update) throws IOException {
        for (int inVain = 0; ; ) {
            try {
                return update.run();
            } catch (UnreadableNodeException e) {
                if (!exciseFromAny(store, ranges, e) && ++inVain > PATIENCE) {
                    throw e;
                }
            }
        }
    }

    private static boolean exciseFromAny(StoreParts store, List<FlushRange> ranges, UnreadableNodeException suspect)
            throws IOException {
        int previous = Catalogue.NO_TREE;
        for (FlushRange range : ranges) {
            if (range.tree() != previous && excise(store, Position.of(range), suspect)) {
                return true;
            }
            previous = range.tree();
        }
        return false;
    }

    private static boolean excise(StoreParts store, Position from, UnreadableNodeException suspect) throws IOException {
        Catalogue catalogue = store.commits().current().catalogue();
        TreeState tree = catalogue.tree(catalogue.has(from.tree()) ? from.tree() : Catalogue.NO_TREE);
        Root root = tree.root();
        if (root == null) {
            return false;
        }
        try (NodeWriter writer = store.nodeWriter(true)) {
            Excision excision = new Excision(store.flushNodes(), writer, suspect);
            Optional<Root> left = Optional.ofNullable(excision.from(root, from.key()));
            if (!excision.hasFoundDamage()) {
                return false;
            }
            List<Loss> losses = Stream.concat(tree.losses().stream(), excision.losses().stream())
                    .toList();
            writer.finish();
            store.data().sync();
            store.rearrange(
                    new Edit(Map.of(tree.id(), left), Set.of(), 0, excision.detached(), Map.of(tree.id(), losses)),
                    writer);
            for (Loss loss : excision.losses()) {
                String damage = loss.damage(store.data().path()).getMessage();
                store.health().warn("has damage in tree \"" + tree.name() + "\": " + damage);
            }
            store.counters().add(Counter.EXCISIONS, 1);
            return true;
        }
    }
}
