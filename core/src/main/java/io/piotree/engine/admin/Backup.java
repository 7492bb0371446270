package io.piotree.engine.admin;

import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.io.Disk;
import java.io.IOException;

/** Copies one version, not the files: its entries are loaded into a new store, which is as small as it can be. */
public final class Backup {
    private Backup() {}

    public static void run(StoreParts store, ReadPath reads, Disk target) throws IOException {
        try (PinnedView snapshot = reads.snapshot()) {
            Traits traits = Traits.of(store, snapshot.version());
            StoreLoad.run(target, store.settings(), store.data().encryption(), traits, copy -> {
                for (TreeState tree : snapshot.version().trees()) {
                    try (WholeEntries entries = WholeEntries.of(reads, snapshot, tree, Bounds.ALL)) {
                        copy.addTree(
                                tree.name(),
                                tree.rules().timeToLive(),
                                tree.rules().merging(),
                                entries);
                    }
                }
                return store.commits().time().toStore();
            });
        }
    }
}
