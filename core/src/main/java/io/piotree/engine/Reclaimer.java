package io.piotree.engine;

import io.piotree.io.DamagedFileException;
import io.piotree.storage.Counter;
import io.piotree.tree.NodeWriter;
import io.piotree.tree.Reclaim;
import io.piotree.tree.Root;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Frees the space of detached subtrees, a step at a time. Guarded by the flush lock. */
final class Reclaimer {
    private final Store store;
    private volatile boolean metDamage;

    Reclaimer(Store store) {
        this.store = store;
    }

    /** Any thread may ask. */
    boolean isDue() {
        return !store.commits().current().catalogue().detached().isEmpty() && !metDamage;
    }

    void step() throws IOException {
        List<Root> detached = store.commits().current().catalogue().detached();
        try (NodeWriter writer = store.nodeWriter(true)) {
            Reclaim reclaim = new Reclaim(store.flushNodes(), writer, detached);
            try {
                reclaim.run(store.settings().stepBytes() / 8);
            } catch (DamagedFileException e) {
                // No entry depends on these bytes, so they are no reason to stop writing.
                metDamage = true;
                store.health().warn("cannot free the space of deleted ranges, which a backup leaves behind", e);
                return;
            }
            store.rearrange(
                    new Edit(Map.of(), Set.of(), detached.size() - reclaim.untouched(), reclaim.pushed()), writer);
            store.counters().add(Counter.RECLAIM_STEPS, 1);
        }
    }
}
