package io.piotree.trace.report;

import io.piotree.trace.format.Trace;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Kind;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** A trace's mix of operations by index, beside that of the paper's trace of TPC-C. */
public final class Mix {
    /** The paper's four classes, in its order. */
    private static final List<Set<Kind>> CLASSES =
            List.of(Set.of(Kind.SEARCH), Set.of(Kind.INSERT), Set.of(Kind.RANGE, Kind.RRANGE), Set.of(Kind.DELETE));

    private Mix() {}

    public static void print(PrintWriter out, Trace trace) {
        table(trace).print(out);
        out.println("Shares are of the operations after the load. The last row is the TPC-C trace of the PIO B-tree's");
        out.println("paper: 100 warehouses, 100 clients and 8 indexes.");
    }

    static Table table(Trace trace) {
        Table table = new Table("index", "loaded", "operations", "search", "insert", "range", "delete");
        for (IndexDefinition index : trace.indexes()) {
            addRow(table, index.name(), kind -> trace.census().count(index, kind));
        }
        addRow(table, "all indexes", trace.census()::count);
        table.add("the paper", "", "10,000,000", "71.5%", "23.8%", "3.7%", "1.0%");
        return table;
    }

    private static void addRow(Table table, String name, ToLongFunction<Kind> count) {
        List<Long> counts = CLASSES.stream()
                .map(kinds -> kinds.stream().mapToLong(count).sum())
                .toList();
        long total = counts.stream().mapToLong(Long::longValue).sum();
        table.add(Stream.concat(
                        Stream.of(name, Table.count(count.applyAsLong(Kind.LOAD)), Table.count(total)),
                        counts.stream().map(part -> total == 0 ? "-" : Table.format("%.1f%%", 100.0 * part / total)))
                .toArray(String[]::new));
    }
}
