package io.piotree.trace.recording;

import static java.util.Objects.requireNonNull;

import io.piotree.Durability;
import io.piotree.PioStore;
import io.piotree.StoreOptions;
import io.piotree.trace.format.Trace;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.TraceSink;
import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.TemporaryDirectory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A recording made into a trace.
 *
 * @param notes each way in which the trace departs from what the server did
 */
public record Recording(Trace trace, List<String> notes) implements Closeable {
    private static final long MEMORY = 48 << 20;

    /** Reads the logs in a directory. It runs {@code check} often, which may throw to stop it. */
    public static Recording read(Path directory, Runnable check) throws IOException {
        List<Path> logs = logs(directory);
        StoreOptions options = StoreOptions.defaults().withMemoryBudget(MEMORY).withDurability(Durability.DEFERRED);
        try (TemporaryDirectory scratch = new TemporaryDirectory("import");
                PioStore store = PioStore.open(scratch.path(), options)) {
            return sortIn(store, directory, logs, check);
        }
    }

    /** The store must hold no entries. */
    static Recording sortIn(PioStore store, Path directory, List<Path> logs, Runnable check) throws IOException {
        Timeline timeline = new Timeline(store.tree("timeline"));
        Histories histories = new Histories(store.tree("histories"), timeline);
        LogReader reader = new LogReader(histories, timeline);
        for (Path log : logs) {
            reader.read(log, check);
        }
        Map<Long, RecordedIndex> byOid = reader.finish(directory);
        histories.settle(oid -> requireNonNull(byOid.get(oid)).countUnknownEntry(), check);
        List<RecordedIndex> indexes = byOid.values().stream()
                .sorted(Comparator.comparing(RecordedIndex::name).thenComparingLong(RecordedIndex::oid))
                .toList();
        Trace trace = Trace.of(sink -> {
            timeline.writeTo(sink, declare(indexes, sink), check);
            return new Trace.Origin(directory.toString(), false, false);
        });
        return new Recording(
                trace, indexes.stream().flatMap(index -> index.notes().stream()).toList());
    }

    private static List<Path> logs(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new BadInputException(directory + " is not a directory, or may not be read");
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
        }
    }

    /** Returns the ids by OID. */
    private static Map<Long, Integer> declare(List<RecordedIndex> indexes, TraceSink sink) throws IOException {
        Map<Long, Integer> ids = new HashMap<>();
        Set<String> names = new HashSet<>();
        for (RecordedIndex index : indexes) {
            if (ids.size() == IndexDefinition.MAX_INDEXES) {
                index.skip("a trace may have at most " + IndexDefinition.MAX_INDEXES + " indexes");
            } else if (!index.isSkipped() && !names.add(index.name())) {
                index.skip("another has the same name");
            } else if (!index.isSkipped()) {
                sink.declare(new IndexDefinition(
                        ids.size(), index.name(), index.layout().columns()));
                ids.put(index.oid(), ids.size());
            }
        }
        return ids;
    }

    @Override
    public void close() throws IOException {
        trace.close();
    }
}
