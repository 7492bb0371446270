package io.piotree.engine;

import io.piotree.entry.Bounds;
import io.piotree.io.Disk;
import io.piotree.storage.Counters;
import io.piotree.tree.FilterSizes;
import io.piotree.tree.NodeCache;
import io.piotree.tree.NodeWriter;
import io.piotree.tree.Root;
import io.piotree.tree.TreeLoader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Copies one version, not the files: its entries are loaded into a new store, which is as small as it can be. */
final class Backup {
    private Backup() {}

    static void run(Store store, Reads reads, Disk target) throws IOException {
        Settings settings = store.settings();
        try (Reader snapshot = reads.snapshot()) {
            StoreDirectory.createBackup(target, settings, store.data().tuning(), (data, space) -> {
                // The filters are sized as they would be for the whole, from the first leaf on.
                FilterSizes filters = store.filterSizes();
                Catalogue copy = Catalogue.EMPTY;
                try (NodeWriter writer = new NodeWriter(
                        data, settings.shape(), filters, new NodeCache(), new Counters(), space.allocate(false))) {
                    for (TreeState tree : snapshot.version().trees()) {
                        copy = copy.withNewTree(tree.name());
                        copy = copy.after(
                                Edit.ofRoot(copy.find(tree.name()), load(reads, snapshot, tree.id(), writer)));
                    }
                    space.commit(writer.keep());
                }
                space.trim();
                return copy;
            });
        }
    }

    private static @Nullable Root load(Reads reads, Reader snapshot, int tree, NodeWriter writer) throws IOException {
        TreeLoader loader = new TreeLoader(writer);
        try (Scan scan = reads.probe(snapshot, tree, Bounds.ALL)) {
            while (scan.next()) {
                loader.add(scan.key(), scan.value());
            }
        }
        return loader.finish();
    }
}
