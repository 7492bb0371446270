package io.piotree.trace.replay;

import io.piotree.baselines.IoCounts;
import io.piotree.trace.model.Kind;
import java.util.stream.Stream;

/**
 * What a replay found.
 *
 * @param rehearsals the runs before it that were thrown away
 * @param load the load lines that open the trace, with their flush
 * @param run all the rest, with the final flush
 * @param memoryBytes what the store held of its budget after the last operation
 */
public record Outcome(
        Setting setting,
        int rehearsals,
        Tallies tallies,
        Phase load,
        Phase run,
        long finalEntries,
        long memoryBytes,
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

    /** It is {@code warm} if the JIT compiler was mostly idle. */
    public record Phase(long operations, long nanos, boolean warm, IoCounts io) {
        public double seconds() {
            return nanos / 1e9;
        }

        public double operationsPerSecond() {
            return operations / seconds();
        }
    }
}
