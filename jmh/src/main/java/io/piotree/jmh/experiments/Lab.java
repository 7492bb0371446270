package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.instruments.threads.Stopwatch;
import io.piotree.jmh.device.DeviceCosts;
import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.measure.Step;
import io.piotree.jmh.workload.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the experiments of one run share: the directory, the scale, and the disk's measured costs. */
public final class Lab {
    static final long PAPERS_MEMORY = 16 << 20;

    private static final int PAPERS_ENTRIES = 1_000_000_000;
    private static final long LEAST_MEMORY = 1 << 20;

    private static final int WARM_UP_ENTRIES = 4_000_000;
    private static final int REHEARSALS_A_SECOND = 8;

    final Path directory;
    final Dataset data;
    final double seconds;
    /** Each index's, unless an experiment says otherwise. */
    final long memory;

    final @Nullable Path trace;
    final Consumer<String> progress;
    private final Set<IndexKind> warm = new HashSet<>();
    private @Nullable DeviceCosts device;

    /**
     * @param memory null for the paper's, in proportion to the entries
     * @param seconds how long an index is timed at each point where it only reads
     * @param trace null for the built-in one
     */
    public Lab(
            Path directory,
            int entries,
            @Nullable Long memory,
            double seconds,
            @Nullable Path trace,
            Consumer<String> progress) {
        this.trace = trace;
        this.directory = directory;
        this.seconds = seconds;
        this.progress = progress;
        data = entries(entries);
        this.memory = memory != null ? memory : Math.max(LEAST_MEMORY, scaled(PAPERS_MEMORY));
    }

    /** One of the paper's sizes, in proportion to the entries. */
    long scaled(long papersBytes) {
        return papersBytes * data.entries() / PAPERS_ENTRIES;
    }

    /** For a figure's method. */
    String setting() {
        return data + ", bulk loaded, in " + (memory >> 10) + " KiB.";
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

    /** Loads the run's entries into a new index. The first of each kind follows rehearsals, until the JIT is quiet. */
    LoadedIndex load(Setup setup) {
        boolean isWarm = !warm.add(setup.kind());
        for (int i = 0; !isWarm && i < REHEARSALS_A_SECOND * seconds; i++) {
            isWarm = rehearse(setup);
        }
        return new LoadedIndex(directory, setup, data);
    }

    private boolean rehearse(Setup setup) {
        Dataset few = entries(Math.min(WARM_UP_ENTRIES, data.entries()));
        Stopwatch clock = new Stopwatch();
        try (LoadedIndex index = new LoadedIndex(directory, setup, few)) {
            Contender ranges = Contender.repeating(Step.single(() -> index.client.range(few.entries() / 100)));
            Contender mix = Contender.repeating(Step.single(() -> index.client.insertOrSearch(90)));
            clock.time(() -> {
                ranges.runFor((long) (seconds * 1e8));
                mix.runFor((long) (seconds * 5e8));
                index.flush();
            });
        }
        return clock.wasWarm();
    }

    private static Dataset entries(int count) {
        return new Dataset(count, Long.BYTES, Long.BYTES);
    }
}
