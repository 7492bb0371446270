package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.jmh.device.DeviceCosts;
import io.piotree.jmh.workload.WrongAnswerException;
import io.piotree.trace.TraceReplay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The run's TPC-C trace, replayed on indexes in turn. */
final class Replays implements AutoCloseable {
    private static final long PAPERS_MEMORY = 4 << 20;

    /** The built-in trace's indexes would fit in the paper's memory. */
    private static final long BUILT_IN_MEMORY = 1 << 20;

    private final Lab lab;
    private final TraceReplay trace;
    private final long memory;
    private final int rounds;

    private final Set<Long> mismatches = new TreeSet<>();

    Replays(Lab lab) throws IOException {
        this.lab = lab;
        trace = lab.trace == null ? TraceReplay.builtIn() : TraceReplay.of(lab.trace);
        memory = lab.trace == null ? BUILT_IN_MEMORY : PAPERS_MEMORY;
        rounds = (int) Math.ceil(1.5 * lab.seconds);
    }

    /** An experiment that replays the lab's trace. */
    interface OnTheTrace extends Experiment {
        /** A trace is compressed about tenfold, and is read into a temporary file. */
        @Override
        default long diskBytes(Lab lab) {
            return lab.trace == null ? 0 : 20 * lab.trace.toFile().length();
        }

        @Override
        default void check(Lab lab) throws IOException {
            new Replays(lab).close();
        }
    }

    Setup pio() {
        return Setup.pio(memory);
    }

    /** The paper's node size, which is also the one with the fewest requests here. */
    Setup inPlace(IndexKind kind) {
        return Setup.inPlace(kind, memory, DeviceCosts.PAGE);
    }

    /** Each one's result in each round. Where there are several, the first may follow rehearsals, for the JIT. */
    Map<Setup, List<TraceReplay.Result>> run(List<Setup> setups, int threads) throws IOException {
        Map<Setup, List<TraceReplay.Result>> results = new LinkedHashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (Setup setup : setups) {
                int rehearsals = rounds > 1 && round == 0 ? TraceReplay.USUAL_REHEARSALS : 0;
                results.computeIfAbsent(setup, unused -> new ArrayList<>()).add(replay(setup, threads, rehearsals));
            }
        }
        return results;
    }

    String method() {
        return (lab.trace == null ? "The built-in trace" : lab.trace.getFileName()) + " in " + (memory >> 20)
                + " MiB, replayed " + rounds + " times on each index in turn. The load is not timed; a last flush is.";
    }

    @Override
    public void close() throws IOException {
        trace.close();
    }

    private TraceReplay.Result replay(Setup setup, int threads, int rehearsals) throws IOException {
        TraceReplay.Result result =
                trace.run(setup.kind(), setup.options(), threads, rehearsals, lab.directory.resolve("replay"));
        // A trace itself may promise rows that are not there, but then every index must miss them.
        mismatches.add(result.mismatches());
        if (mismatches.size() > 1) {
            throw new WrongAnswerException("the indexes differ in how many reads found too few entries: " + mismatches);
        }
        return result;
    }
}
