package io.piotree.trace;

import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.baselines.IoCounts;
import io.piotree.trace.format.Trace;
import io.piotree.trace.format.TraceFiles;
import io.piotree.trace.model.Kind;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.Replay;
import io.piotree.trace.replay.ScratchDirectory;
import io.piotree.trace.replay.Setting;
import io.piotree.trace.support.ShutdownGuard;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A trace, read and checked once, to be replayed on any index any number of times. One thread at a time. */
public final class TraceReplay implements Closeable {
    /** Enough for the JIT compiler to finish with a trace of a few seconds, on two cores. */
    public static final int USUAL_REHEARSALS = 15;

    private final Trace trace;

    /**
     * What the operations after the load cost.
     *
     * @param seconds the time that passed, with the final flush
     * @param secondsByKind all threads' time in search, insert, range, rrange and delete, in that order
     * @param mismatches the reads that found fewer entries than PostgreSQL's did
     */
    public record Result(
            long operations, double seconds, Map<String, Double> secondsByKind, IoCounts io, long mismatches) {}

    private TraceReplay(Trace trace) {
        this.trace = trace;
    }

    /**
     * Reads a trace in any form that the command line takes.
     *
     * @throws IllegalArgumentException with the file, the line and the cause, if it is refused
     */
    public static TraceReplay of(Path file) throws IOException {
        return new TraceReplay(TraceFiles.read(file));
    }

    /** The small capture of TPC-C that ships in the jar. */
    public static TraceReplay builtIn() throws IOException {
        return new TraceReplay(TraceFiles.builtIn());
    }

    /**
     * Replays it on a new store, in a directory that must be absent or empty and is left as it was found.
     *
     * @throws IllegalArgumentException if the directory is in use, or the index cannot take this many threads
     */
    public Result run(IndexKind index, IndexOptions options, int threads, Path directory) throws IOException {
        return run(index, options, threads, 0, directory);
    }

    /** The same, after up to so many rehearsals: runs that are thrown away, since they kept the JIT compiler busy. */
    public Result run(IndexKind index, IndexOptions options, int threads, int rehearsals, Path directory)
            throws IOException {
        Setting setting = new Setting(index, options, threads);
        try (ShutdownGuard shutdown = new ShutdownGuard();
                ScratchDirectory scratch = ScratchDirectory.claim(directory)) {
            Outcome outcome = Replay.of(trace, setting, rehearsals, scratch, done -> shutdown.check());
            Map<String, Double> byKind = new LinkedHashMap<>();
            Kind.AFTER_LOAD.forEach(
                    kind -> byKind.put(kind.label(), outcome.tally(kind).nanos() / 1e9));
            Outcome.Phase run = outcome.run();
            return new Result(
                    run.operations(),
                    run.seconds(),
                    Collections.unmodifiableMap(byKind),
                    run.io(),
                    outcome.tallies().mismatches());
        }
    }

    @Override
    public void close() throws IOException {
        trace.close();
    }
}
