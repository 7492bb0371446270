package io.piotree.kafka.state;

import static java.lang.System.Logger.Level.WARNING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.Stores;

/**
 * The place where RocksDB keeps a store of this name. It holds nothing, RocksDB's state, or a stand-in.
 *
 * <p>If the store goes to RocksDB and has no offset there, exactly-once wipes the whole task, and no code of ours runs
 * to prevent it. So while the task has state with no changelog, we keep a stand-in: an empty RocksDB store whose offset
 * is the start of the changelog. Kafka then rebuilds that store alone.
 *
 * <p>Up to 4.2 the offsets are Kafka's, so RocksDB would start empty at ours, and lose all before it. There the
 * stand-in is a file, which RocksDB cannot make its directory over.
 */
final class RocksDbDirectory {
    private static final System.Logger LOG = System.getLogger("io.piotree.kafka");

    /** Lists a stand-in's files. RocksDB adds to them whenever it opens a store, which makes the state its own. */
    private static final String MARK = "piotree-stand-in";

    private static final String REPLACED = "~replaced";
    private static final String SCRATCH = "~new";

    private final Placement placement;
    private final StateStoreContext context;
    private final Path parent;
    private final Path path;

    RocksDbDirectory(Placement placement, StateStoreContext context) {
        this.placement = placement;
        this.context = context;
        parent = placement.rocksDbParent();
        path = placement.rocksDbDirectory();
    }

    /** For a store of Kafka's own that reads the state. */
    StateStoreContext context() {
        return KafkaInternals.detached(context, placement.taskDirectory());
    }

    boolean hasState() throws IOException {
        Path mark = path.resolve(MARK);
        return Files.isDirectory(path)
                && !(Files.exists(mark) && Arrays.equals(Files.readAllBytes(mark), listing(path)));
    }

    /** Returns where RocksDB's state then is. */
    Path setAside() throws IOException {
        Path aside = parent.resolve(placement.name() + REPLACED);
        for (int i = 2; Files.exists(aside); i++) {
            aside = parent.resolve(placement.name() + REPLACED + "-" + i);
        }
        // Made first, so that a failure to make it leaves RocksDB's state in place.
        boolean made = isStandInNeeded() && makeStandIn();
        Files.createDirectories(parent);
        Files.move(path, aside);
        if (made) {
            installStandIn();
        }
        return aside;
    }

    void keepStandIn() throws IOException {
        if (!Release.GIVES_OFFSETS && placement.changelog() != null && !Files.exists(path)) {
            Files.createDirectories(requireNonNull(path.getParent()));
            Files.writeString(path, "This store is in piotree. To go back to RocksDB, delete this task's directory.\n");
        } else if (Release.GIVES_OFFSETS && Files.isRegularFile(path)) {
            Files.delete(path);
        }
        if (!Files.exists(path) && isStandInNeeded() && makeStandIn()) {
            installStandIn();
        }
    }

    private boolean isStandInNeeded() throws IOException {
        // A store of windows has its offset only in a segment that has entries.
        return Release.GIVES_OFFSETS
                && placement.needsOffset()
                && !placement.transactional()
                && !placement.kind().isSegmentedInRocksDb()
                && (hasUnlogged(placement.taskDirectory()) || hasUnlogged(parent));
    }

    private boolean hasUnlogged(Path directory) throws IOException {
        return Files.isDirectory(directory)
                && names(directory).stream()
                        .filter(name -> Files.isDirectory(directory.resolve(name)))
                        .filter(name -> !directory.resolve(name).equals(parent))
                        .filter(name -> !name.contains(REPLACED) && !name.endsWith(SCRATCH))
                        .anyMatch(
                                name -> KafkaInternals.changelogOf(name.replace(Placement.OURS, ""), context) == null);
    }

    /** False if this JVM cannot run RocksDB, which must not keep a piotree store from opening. */
    private boolean makeStandIn() throws IOException {
        deleteScratch();
        try {
            // Plain, since each of RocksDB's other formats can open that.
            StateStore store = Stores.persistentKeyValueStore(placement.name()).get();
            try {
                store.init(KafkaInternals.detached(context, scratch()), store);
                store.commit(placement.startOfChangelog());
            } finally {
                store.close();
            }
        } catch (LinkageError e) {
            LOG.log(WARNING, placement + ": RocksDB cannot be loaded, so a switch to it would wipe the task: " + e);
            return false;
        }
        Files.write(inScratch().resolve(MARK), listing(inScratch()));
        return true;
    }

    private void installStandIn() throws IOException {
        Files.move(inScratch(), path);
        deleteScratch();
    }

    private Path scratch() {
        return parent.resolve(placement.name() + SCRATCH);
    }

    private Path inScratch() {
        return scratch().resolve(placement.taskDirectory().relativize(path));
    }

    private void deleteScratch() throws IOException {
        if (Files.exists(scratch())) {
            try (Stream<Path> files = Files.walk(scratch())) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private static byte[] listing(Path store) throws IOException {
        List<String> files =
                names(store).stream().filter(name -> !name.equals(MARK)).toList();
        return String.join("\n", files).getBytes(UTF_8);
    }

    private static List<String> names(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .sorted()
                    .toList();
        }
    }
}
