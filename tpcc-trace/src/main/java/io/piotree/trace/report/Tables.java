package io.piotree.trace.report;

import io.piotree.baselines.IoCounts;
import io.piotree.trace.model.Kind;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.Setting;
import io.piotree.trace.replay.Tally;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The tables of outcomes that the terminal and the web page share. */
final class Tables {
    private Tables() {}

    /** The kinds that the run phase has. */
    static List<Kind> kindsRun(Outcome outcome) {
        return Kind.AFTER_LOAD.stream()
                .filter(kind -> outcome.tally(kind).operations() > 0)
                .toList();
    }

    static Table kinds(Outcome outcome) {
        Table table = new Table("kind", "operations", "seconds", "p50 us", "p99 us", "p99.9 us", "max us", "returned");
        for (Kind kind : Kind.values()) {
            Tally tally = outcome.tally(kind);
            if (tally.operations() > 0) {

                table.add(
                        kind.label(),
                        Table.count(tally.operations()),
                        Table.seconds(tally.nanos()),
                        Table.micros(tally.nanosAtPercentile(50)),
                        Table.micros(tally.nanosAtPercentile(99)),
                        Table.micros(tally.nanosAtPercentile(99.9)),
                        Table.micros(tally.nanosAtPercentile(100)),
                        kind.isRead() ? Table.count(tally.entries()) : "-");
            }
        }
        return table;
    }

    static Table phases(Outcome outcome) {
        Table table = new Table(
                "phase", "seconds", "reads", "flush reads", "writes", "MiB read", "MiB written", "MiB logged");
        addPhase(table, "load", outcome.load());
        addPhase(table, "run", outcome.run());
        return table;
    }

    private static void addPhase(Table table, String name, Outcome.Phase phase) {
        IoCounts io = phase.io();
        table.add(
                name,
                Table.seconds(phase.nanos()),
                Table.count(io.reads()),
                Table.count(io.flushReads()),
                Table.count(io.writes()),
                Table.mebibytes(io.bytesRead()),
                Table.mebibytes(io.bytesWritten()),
                Table.mebibytes(io.logBytes()));
    }

    /** The run phase, with a column for each index. */
    static Table sideBySide(List<Outcome> outcomes) {
        Map<String, Function<Outcome, String>> rows = new LinkedHashMap<>();
        Outcome first = outcomes.get(0);
        rows.put("seconds", outcome -> Table.seconds(outcome.run().nanos()));
        rows.put(
                "time against " + first.setting().index(),
                outcome -> Table.format(
                        "%.2fx", outcome.run().seconds() / first.run().seconds()));
        rows.put(
                "operations a second",
                outcome -> Table.format("%,.0f", outcome.run().operationsPerSecond()));
        for (Kind kind : kindsRun(first)) {
            rows.put(
                    "seconds in " + kind.label(),
                    outcome -> Table.seconds(outcome.tally(kind).nanos()));
        }
        rows.put("reads", outcome -> Table.count(outcome.run().io().reads()));
        rows.put("flush reads", outcome -> Table.count(outcome.run().io().flushReads()));
        rows.put("writes", outcome -> Table.count(outcome.run().io().writes()));
        rows.put("MiB read", outcome -> Table.mebibytes(outcome.run().io().bytesRead()));
        rows.put("MiB written", outcome -> Table.mebibytes(outcome.run().io().bytesWritten()));
        rows.put("MiB logged", outcome -> Table.mebibytes(outcome.run().io().logBytes()));
        rows.put("MiB in memory", outcome -> Table.mebibytes(outcome.memoryBytes()));
        rows.put("rehearsals", outcome -> Table.count(outcome.rehearsals()));
        rows.put("entries at the end", outcome -> Table.count(outcome.finalEntries()));
        rows.put("mismatches", outcome -> Table.count(outcome.tallies().mismatches()));
        Table table = new Table(row(
                "after the load", outcomes, outcome -> outcome.setting().index().toString()));
        rows.forEach((name, cell) -> table.add(row(name, outcomes, cell)));
        return table;
    }

    private static String[] row(String name, List<Outcome> outcomes, Function<Outcome, String> cell) {
        return Stream.concat(Stream.of(name), outcomes.stream().map(cell)).toArray(String[]::new);
    }

    /** What all the outcomes were measured in. */
    static String conditions(Setting setting) {
        return Table.mebibytes(setting.options().memoryBudget()) + " MiB of memory, on " + setting.threads()
                + (setting.threads() == 1 ? " thread" : " threads");
    }
}
