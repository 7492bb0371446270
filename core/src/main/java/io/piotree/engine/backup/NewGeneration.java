package io.piotree.engine.backup;

import static java.util.Objects.requireNonNull;

import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.Traits;
import io.piotree.engine.admin.WholeEntries;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Time;
import io.piotree.io.Disk;
import io.piotree.storage.DataReader;
import io.piotree.tree.node.NodeReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds one snapshot of a store to a directory of backups. It takes none of the store's locks. It only makes files, and
 * names its manifest last, so it can spoil no earlier generation.
 */
public final class NewGeneration {
    private final StoreParts store;
    private final ReadPath reads;
    private final PinnedView snapshot;
    private final Sizes sizes;
    private final Fingerprint fingerprint;
    private final long takenAt = System.currentTimeMillis();

    private NewGeneration(StoreParts store, ReadPath reads, PinnedView snapshot, Sizes sizes) {
        this.store = store;
        this.reads = reads;
        this.snapshot = snapshot;
        this.sizes = sizes;
        NodeReader nodes = new NodeReader(
                DataReader.forCallers(store.data()), store.caches().nodes());
        this.fingerprint = new Fingerprint(nodes, snapshot.version().lsn());
    }

    public static Listing add(StoreParts store, ReadPath reads, Disk disk, Sizes sizes) throws IOException {
        BackupDirectory directory = new BackupDirectory(disk);
        Closeable lock = directory.lock();
        try (lock) {
            directory.removeLeftovers();
            List<ManifestName> others = directory.manifests();
            long number = others.isEmpty() ? 1 : others.get(others.size() - 1).number() + 1;
            ManifestName name = new ManifestName(number, NewFiles.newId());
            Encryption encryption = store.data().encryption();
            try (NewFiles files = new NewFiles(disk);
                    Earlier earlier = Earlier.find(disk, others, encryption);
                    PinnedView snapshot = reads.snapshot()) {
                Listing added =
                        new NewGeneration(store, reads, snapshot, sizes).write(files, name, encryption, earlier);
                // What was read of a snapshot that had ended may have been anything.
                snapshot.checkRead();
                files.publish(name);
                return added;
            }
        }
    }

    private Listing write(NewFiles files, ManifestName name, Encryption encryption, @Nullable Earlier earlier)
            throws IOException {
        Traits traits = Traits.of(store, snapshot.version());
        List<TreeState> trees = new ArrayList<>(snapshot.version().trees());
        trees.sort(Comparator.comparing(TreeState::name));
        try (OutputFile file = files.create(name.unfinished());
                PackWriter packs =
                        new PackWriter(files, encryption, traits.shape().compresses(), sizes.packBytes())) {
            ManifestWriter manifest = new ManifestWriter(file, name, encryption, traits);
            for (TreeState tree : trees) {
                manifest.startTree(tree);
                TreeBackup backup = new TreeBackup(sourceOf(tree), packs, manifest, sizes.rangeBytes());
                if (earlier != null && earlier.seek(tree.name())) {
                    backup.writeOnto(earlier);
                } else {
                    backup.writeAfresh(Bounds.ALL);
                }
            }
            Map<Long, Long> added = packs.finish();
            return manifest.finish(
                    timeNow(),
                    takenAt,
                    added.values().stream().mapToLong(Long::longValue).sum(),
                    id -> added.containsKey(id)
                            ? added.get(id)
                            : requireNonNull(earlier).pack(id).length());
        }
    }

    /** The ranges that were kept unread may hold entries that have expired, and a restored store must hide those. */
    private Time.Stored timeNow() {
        Time time = store.commits().time();
        return new Time.Stored(time.now(), time.toStore().ownClock());
    }

    private TreeBackup.Source sourceOf(TreeState tree) {
        return new TreeBackup.Source() {
            @Override
            public WholeEntries entries(Bounds keys) throws IOException {
                return WholeEntries.of(reads, snapshot, tree, keys);
            }

            @Override
            public byte[] fingerprint(Bounds keys) throws IOException {
                try {
                    return fingerprint.of(tree, keys);
                } finally {
                    snapshot.checkRead();
                }
            }

            @Override
            public long millis() {
                return timeNow().millis();
            }
        };
    }
}
