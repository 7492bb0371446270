package io.piotree.engine.admin;

import io.piotree.cipher.Encryption;
import io.piotree.engine.config.Settings;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.FeedState;
import io.piotree.engine.version.Merging;
import io.piotree.engine.version.TreeRules;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Time;
import io.piotree.io.Disk;
import io.piotree.storage.Counters;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.TreeLoader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Makes a closed store by one bulk load for each tree. It is whole, or refuses to open. */
public final class StoreLoad {
    public interface Source {
        /** Adds all the trees, and returns the store's time. */
        Time.Stored copyTo(StoreLoad copy) throws IOException;
    }

    private final NodeWriter writer;
    private Catalogue catalogue = Catalogue.EMPTY;

    private StoreLoad(NodeWriter writer) {
        this.writer = writer;
    }

    public static void run(Disk target, Settings settings, Encryption encryption, Traits traits, Source source)
            throws IOException {
        StoreDirectory.createBackup(target, settings, traits.tuning(), encryption, (data, space) -> {
            Catalogue trees;
            try (NodeWriter writer = new NodeWriter(
                    data,
                    traits.shape(),
                    NodeCache.none(),
                    new Counters(),
                    space.allocate(false),
                    settings.helpers())) {
                StoreLoad copy = new StoreLoad(writer);
                Time.Stored time = source.copyTo(copy);
                trees = copy.catalogue.at(time);
                space.commit(writer.keep());
            }
            space.trim();
            // Its log starts at 0, and its positions go on from the source's.
            FeedState feed = new FeedState(traits.retention(), traits.position(), 0, 0, 0, 0, List.of());
            return trees.after(Edit.ofFeed(feed.startingAt(0)));
        });
    }

    /** Takes a name that is new, and puts that stand alone. */
    public void addTree(String name, long timeToLive, Merging merging, EntryCursor entries) throws IOException {
        TreeLoader loader = new TreeLoader(writer);
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            loader.add(entry);
        }
        catalogue = catalogue.after(catalogue.making(name));
        int id = catalogue.find(name);
        TreeRules rules = new TreeRules(timeToLive, merging, id, new AtomicReference<>());
        catalogue = catalogue.after(Edit.ofRoot(id, loader.finish()).and(Edit.ofRules(id, rules)));
    }
}
