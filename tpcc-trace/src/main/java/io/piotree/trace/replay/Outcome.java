package io.piotree.trace.replay;

import io.piotree.baselines.IoCounts;
import io.piotree.trace.model.Kind;
import java.util.stream.Stream;

/**
 * What a replay found.
 *
 * @param load the load lines that open the trace, with their flush
 * @param run all the rest, with the final flush
 */
public record Outcome(
        Setting setting,
        Tallies tallies,
        Phase load,
        Phase run,
        long finalEntries,
        String backend,
        String backendReason) {

    public Tally tally(Kind kind) {
        return tallies.of(kind);
    }

    /** Whether the reads of the two returned the same, and the same number of entries is left. */
    public boolean agreesWith(Outcome other) {
        return finalEntries == other.finalEntries
                && Stream.of(Kind.values())
                        .allMatch(kind -> tally(kind).entries()
                                        == other.tally(kind).entries()
                                && tally(kind).tidSum().equals(other.tally(kind).tidSum()));
    }

    public record Phase(long operations, long nanos, IoCounts io) {
        public double seconds() {
            return nanos / 1e9;
        }

        public double operationsPerSecond() {
            return operations / seconds();
        }
    }
}
