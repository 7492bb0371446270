package io.piotree.engine.admin;

import io.piotree.engine.config.Settings;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.read.Scan;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.io.Disk;
import io.piotree.storage.Counters;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.Root;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.TreeLoader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Copies one version, not the files: its entries are loaded into a new store, which is as small as it can be. */
public final class Backup {
    private Backup() {}

    public static void run(StoreParts store, ReadPath reads, Disk target) throws IOException {
        Settings settings = store.settings();
        try (PinnedView snapshot = reads.snapshot()) {
            StoreDirectory.createBackup(target, settings, store.data().tuning(), (data, space) -> {
                Catalogue copy = Catalogue.EMPTY;
                try (NodeWriter writer = new NodeWriter(
                        data,
                        settings.shape(),
                        NodeCache.none(),
                        new Counters(),
                        space.allocate(false),
                        settings.helpers())) {
                    for (TreeState tree : snapshot.version().trees()) {
                        copy = copy.after(copy.making(tree.name()));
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

    private static @Nullable Root load(ReadPath reads, PinnedView snapshot, int tree, NodeWriter writer)
            throws IOException {
        TreeLoader loader = new TreeLoader(writer);
        try (Scan scan = reads.probe(snapshot, tree, Bounds.ALL)) {
            while (scan.next()) {
                loader.add(scan.key(), scan.value());
            }
        }
        return loader.finish();
    }
}
