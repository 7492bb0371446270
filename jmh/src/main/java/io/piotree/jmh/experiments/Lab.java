package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.jmh.device.DeviceCosts;
import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.measure.Race;
import io.piotree.jmh.measure.Step;
import io.piotree.jmh.workload.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the experiments of one run share: the directory, the scale, and the disk's measured costs. */
public final class Lab {
    /** The paper's memory, unless an experiment says otherwise. */
    static final long MEMORY = 16 << 20;

    static final int PAPERS_ENTRIES = 1_000_000_000;

    private static final int WARM_UP_ENTRIES = 2_000_000;

    final Path directory;
    final Dataset data;
    final double seconds;
    final @Nullable Path trace;
    final Consumer<String> progress;
    private final Set<IndexKind> warm = new HashSet<>();
    private @Nullable DeviceCosts device;

    /** An index is timed for {@code seconds} at each point where it only reads. A null trace is the built-in one. */
    public Lab(Path directory, int entries, double seconds, @Nullable Path trace, Consumer<String> progress) {
        this.trace = trace;
        this.directory = directory;
        this.seconds = seconds;
        this.progress = progress;
        data = entries(entries);
    }

    /** Room for so many loaded indexes, at 20 bytes an entry and their free space. */
    long diskBytes(double indexes) {
        return (long) (indexes * 26 * data.entries());
    }

    /** Measured once, when they are first needed. */
    DeviceCosts device() throws IOException {
        if (device == null) {
            progress.accept("measuring the disk");
            device = DeviceCosts.measure(directory, Math.min(data.bytes(), 1 << 30), seconds / 4);
        }
        return device;
    }

    Tuning tuning(long memory) throws IOException {
        return new Tuning(device(), data.entries(), memory);
    }

    /** Loads the run's entries into a new index. The first of each kind follows a small rehearsal, for the JIT. */
    LoadedIndex load(Setup setup) {
        if (warm.add(setup.kind())) {
            Dataset few = entries(Math.min(WARM_UP_ENTRIES, data.entries()));
            try (LoadedIndex rehearsal = new LoadedIndex(directory, setup, few)) {
                Step step = Step.single(() -> rehearsal.client.insertOrSearch(95));
                new Race(List.of(Contender.repeating(step)), seconds).warmUp();
            }
        }
        return new LoadedIndex(directory, setup, data);
    }

    private static Dataset entries(int count) {
        return new Dataset(count, Long.BYTES, Long.BYTES);
    }
}
