package io.piotree.engine.flush;

import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Version;
import io.piotree.storage.Counter;
import io.piotree.storage.DataReader;
import io.piotree.storage.Extent;
import io.piotree.tree.check.TreeVerifier;
import io.piotree.tree.node.Root;
import io.piotree.tree.update.FreeSubtrees;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Frees the space of detached subtrees, a step at a time. */
final class Reclaimer {
    private final StoreParts store;

    /** Detached subtrees that cannot be read. No entry depends on them, so they are no reason to stop writing. */
    private final Set<Root> damaged = ConcurrentHashMap.newKeySet();

    Reclaimer(StoreParts store) {
        this.store = store;
    }

    /** Any thread may ask. */
    boolean isDue() {
        int count = detached().size();
        return count > 0 && count > damaged.size();
    }

    /** Recovery has read the list of subtrees anew. */
    void afterMending() {
        damaged.clear();
    }

    /** Call with the flush lock. */
    void step() throws IOException {
        List<Root> detached = detached();
        try (NodeWriter writer = store.nodeWriter(true)) {
            FreeSubtrees reclaim = new FreeSubtrees(store.flushNodes(), writer, detached, damaged::contains);
            reclaim.run(store.settings().stepBytes() / 8);
            store.rearrange(Edit.ofDetached(detached.size() - reclaim.untouched(), reclaim.pushed()), writer);
            reclaim.newlyDamaged().forEach((subtree, cause) -> {
                damaged.add(subtree);
                store.health().warn("cannot free some deleted entries' space until it is compacted", cause);
            });
            store.counters().add(Counter.RECLAIM_STEPS, 1);
        }
    }

    /** Frees the damaged subtrees, as whatever is owned and reached by nothing else. That reads the whole store. */
    void freeDamaged(FlushScheduler flusher) throws IOException {
        Set<Root> lost;
        Version version;
        BitSet unreached;
        flusher.lock();
        try {
            lost = Set.copyOf(damaged);
            if (lost.isEmpty()) {
                return;
            }
            unreached = store.space().owned();
            version = store.commits().pin();
        } finally {
            flusher.unlock();
        }
        try {
            TreeVerifier trees = new TreeVerifier(DataReader.forFlushes(store.data())).sparingValues();
            for (Root root : version.catalogue().roots()) {
                if (!lost.contains(root)) {
                    trees.verify(root);
                }
            }
            unreached.andNot(trees.reached());
        } finally {
            version.unpin();
        }
        flusher.exclusively(() -> flusher.orFail(() -> free(lost, unreached)));
    }

    private void free(Set<Root> lost, BitSet blocks) throws IOException {
        // Another compaction may have got here first.
        if (damaged.containsAll(lost)) {
            try (NodeWriter writer = store.nodeWriter(true)) {
                // Block 0 is the header's.
                blocks.clear(0);
                Extent.allIn(blocks).forEach(writer::free);
                List<Root> left = detached().stream()
                        .filter(subtree -> !lost.contains(subtree))
                        .toList();
                store.rearrange(Edit.ofDetached(detached().size(), left), writer);
                damaged.removeAll(lost);
            }
        }
    }

    private List<Root> detached() {
        return store.commits().current().catalogue().detached();
    }
}
