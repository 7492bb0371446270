package io.piotree.engine.admin;

import io.piotree.engine.config.Settings;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.read.Scan;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.FeedState;
import io.piotree.engine.version.TreeRules;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.io.Disk;
import io.piotree.storage.Counters;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.Root;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.TreeLoader;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies one version, not the files: its entries are loaded into a new store, which is as small as it can be. */
public final class Backup {
    private Backup() {}

    public static void run(StoreParts store, ReadPath reads, Disk target) throws IOException {
        Settings settings = store.settings();
        try (PinnedView snapshot = reads.snapshot()) {
            StoreDirectory.createBackup(
                    target, settings, store.data().tuning(), store.data().encryption(), (data, space) -> {
                        Version version = snapshot.version();
                        Catalogue copy =
                                Catalogue.EMPTY.at(store.commits().time().toStore());
                        try (NodeWriter writer = new NodeWriter(
                                data,
                                settings.shape(),
                                NodeCache.none(),
                                new Counters(),
                                space.allocate(false),
                                settings.helpers())) {
                            for (TreeState tree : version.trees()) {
                                copy = copy.after(copy.making(tree.name()));
                                int id = copy.find(tree.name());
                                Root root = tree.name().equals(FeedState.ARCHIVE)
                                        ? null
                                        : load(reads, snapshot, tree.id(), writer);
                                TreeRules rules = new TreeRules(
                                        tree.rules().timeToLive(),
                                        tree.rules().merging(),
                                        id,
                                        tree.rules().own());
                                copy = copy.after(Edit.ofRoot(id, root).and(Edit.ofRules(id, rules)));
                            }
                            // Its log starts at 0, and its positions go on from this one.
                            FeedState feed = new FeedState(
                                    version.catalogue().feed().retention(), version.position(), 0, 0, 0, 0, List.of());
                            copy = copy.after(Edit.ofFeed(feed.startingAt(0)));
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
                loader.add(scan.whole());
            }
        }
        return loader.finish();
    }
}
