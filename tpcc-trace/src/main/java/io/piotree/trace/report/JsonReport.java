package io.piotree.trace.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.piotree.baselines.IoCounts;
import io.piotree.trace.model.Kind;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.Tally;
import java.io.PrintWriter;
import java.util.List;

/** An outcome as a JSON object, or several as an array. Every kind has its field, whether or not the trace uses it. */
public final class JsonReport {
    private JsonReport() {}

    public static void print(PrintWriter out, List<Outcome> outcomes) {
        ArrayNode all = JsonNodeFactory.instance.arrayNode();
        outcomes.forEach(outcome -> fill(all.addObject(), outcome));
        out.println((all.size() == 1 ? all.get(0) : all).toPrettyString());
    }

    private static void fill(ObjectNode report, Outcome outcome) {
        report.put("index", outcome.setting().index().toString());
        ObjectNode operations = report.putObject("operations");
        ObjectNode entries = report.putObject("entries_returned");
        ObjectNode tidSums = report.putObject("tid_sum");
        for (Kind kind : Kind.values()) {
            Tally tally = outcome.tally(kind);
            operations.put(kind.label(), tally.operations());
            if (kind.isRead()) {
                entries.put(kind.label(), tally.entries());
                tidSums.put(kind.label(), tally.tidSum());
            }
        }
        report.put("final_entries_total", outcome.finalEntries());
        report.put("mismatches", outcome.tallies().mismatches());
        report.put("seconds", outcome.run().seconds());
        report.put("backend", outcome.backend());
        report.put("threads", outcome.setting().threads());
        report.put("rehearsals", outcome.rehearsals());
        report.putObject("memory")
                .put("budget_bytes", outcome.setting().options().memoryBudget())
                .put("used_bytes", outcome.memoryBytes());
        IoCounts io = outcome.run().io();
        report.putObject("io")
                .put("reads", io.reads())
                .put("flush_reads", io.flushReads())
                .put("writes", io.writes())
                .put("bytes_read", io.bytesRead())
                .put("bytes_written", io.bytesWritten())
                .put("bytes_logged", io.logBytes());
        ObjectNode latencies = report.putObject("latency_ns");
        for (Kind kind : Kind.values()) {
            Tally tally = outcome.tally(kind);
            latencies
                    .putObject(kind.label())
                    .put("p50", tally.nanosAtPercentile(50))
                    .put("p99", tally.nanosAtPercentile(99))
                    .put("p999", tally.nanosAtPercentile(99.9))
                    .put("max", tally.nanosAtPercentile(100));
        }
    }
}
