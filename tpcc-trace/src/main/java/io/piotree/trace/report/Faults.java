package io.piotree.trace.report;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.format.Trace;
import io.piotree.trace.model.Operation;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.Tallies;
import java.util.ArrayList;
import java.util.List;

/** What went wrong in the replays of one trace, in words. */
public final class Faults {
    private Faults() {}

    /** Each index's first mismatch, and each index whose results are not those of the first. */
    public static List<String> in(Trace trace, List<Outcome> outcomes) {
        List<String> faults = new ArrayList<>();
        Outcome reference = outcomes.get(0);
        for (Outcome outcome : outcomes) {
            Tallies.Mismatch first = outcome.tallies().firstMismatch();
            if (first != null) {
                Operation.Read read = first.read();
                faults.add(trace.locate(read) + ": " + read.kind().label() + " on "
                        + quote(trace.indexes().get(read.index()).name()) + " found " + first.found() + " of its "
                        + read.rows() + " rows (mismatch 1 of "
                        + outcome.tallies().mismatches() + " on "
                        + outcome.setting().index() + ")");
            }
            if (!outcome.agreesWith(reference)) {
                faults.add(outcome.setting().index() + " and "
                        + reference.setting().index() + " gave different results");
            }
        }
        return faults;
    }
}
