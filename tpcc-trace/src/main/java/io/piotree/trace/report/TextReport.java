package io.piotree.trace.report;

import io.piotree.trace.format.Trace;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.ScratchDirectory;
import io.piotree.trace.replay.Setting;
import io.piotree.trace.support.Messages;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;

/** Outcomes for people. */
public final class TextReport {
    private final PrintWriter out;

    public TextReport(PrintWriter out) {
        this.out = out;
    }

    /** What is about to run, and where. */
    public void printSetting(Trace trace, List<Setting> settings, ScratchDirectory directory) {
        String indexes =
                settings.stream().map(setting -> setting.index().toString()).collect(Collectors.joining(", "));
        line("Trace      " + trace.origin().name());
        line("Index      " + indexes + ", in " + Tables.conditions(settings.get(0)));
        line("Directory  " + directory.path());
        if (directory.isInMemory()) {
            line("Warning    this directory is in memory (tmpfs), so no disk is measured: choose another with --dir");
        }
        out.flush();
    }

    public void printOutcomes(List<Outcome> outcomes) {
        Outcome first = outcomes.get(0);
        line("Backend    " + first.backend() + " (" + first.backendReason() + ")");
        out.println();
        if (outcomes.size() > 1) {
            Tables.sideBySide(outcomes).print(out);
            return;
        }
        Tables.kinds(first).print(out);
        Tables.phases(first).print(out);
        Outcome.Phase run = first.run();
        line(Table.format(
                "%,d operations after the load in %.3f s, with the final flush: %,.0f a second",
                run.operations(), run.seconds(), run.operationsPerSecond()));
        line(Table.format(
                "%,d entries at the end; mismatches: %,d",
                first.finalEntries(), first.tallies().mismatches()));
    }

    private void line(String text) {
        out.println(Messages.printable(text));
    }
}
