package io.piotree.jmh;

import io.piotree.jmh.report.Medians;
import io.piotree.jmh.store.StoreFactory;
import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.tables.Plan;
import io.piotree.jmh.tables.Results;
import io.piotree.jmh.tables.Row;
import io.piotree.jmh.tables.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command that runs the tables, each in a JVM of its own. */
@Command(
        name = "java -cp benchmarks.jar io.piotree.jmh.Comparison",
        description = "Measures piotree beside its peers, and checks every answer.",
        sortOptions = false,
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Comparison extends MeasuringCommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "TABLE",
            description =
                    "s, a, b, c, extras, values, features, backups, followers, ycsb, disk, small-heap, large-budget "
                            + "or reopen.")
    List<String> tables;

    @Option(names = "--scale", paramLabel = "F", description = "Multiplies the entries. Budgets stay the same.")
    double scale = 1;

    @Option(names = "--seconds", paramLabel = "S", description = "How long each store is timed in a row of reads.")
    double seconds = 4;

    @Option(
            names = "--stores",
            split = ",",
            paramLabel = "STORE",
            description = "Of pio, pio_encrypted, rocksdb, rocksdb_blob, rocksdb_zstd, lmdb and mvstore, in place of "
                    + "the table's own.")
    @Nullable
    Set<StoreKind> stores;

    @Option(names = "--rows", split = ",", paramLabel = "ROW", description = "Only these of: ${COMPLETION-CANDIDATES}.")
    @Nullable
    Set<Row> rows;

    @Option(names = "--jvm-arg", paramLabel = "FLAG", description = "A flag for each JVM that is forked.")
    @Nullable
    List<String> jvmFlags;

    /** Which of the tables a forked JVM is to run. */
    @Option(names = "--only", hidden = true)
    @Nullable
    String only;

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new Comparison().parser();
    }

    @Override
    void check(Scratch scratch) throws IOException {
        if (!(scale > 0 && scale <= 100 && seconds > 0 && Double.isFinite(seconds))) {
            throw misuse("--scale must be above 0 and at most 100, and --seconds above 0");
        }
        for (String table : chosen()) {
            Plan plan = plan(table);
            Run run = run(plan, scratch.path());
            if (run.rows().isEmpty()) {
                throw misuse("table " + table + " has none of those rows; it has " + plan.rows());
            }
            scratch.requireFree(plan.diskBytes(run), "table " + table);
        }
    }

    @Override
    int measure(Path scratch) throws IOException {
        int status = 0;
        for (String table : chosen()) {
            if (noFork) {
                measure(table, scratch);
            } else {
                List<String> flags = new ArrayList<>(plan(table).heapFlags());
                flags.addAll(run(plan(table), scratch).childFlags());
                status |= fork(flags, scratch, "--only=" + table) == 0 ? 0 : 1;
            }
        }
        return status;
    }

    private void measure(String table, Path scratch) throws IOException {
        List<Results> all = new ArrayList<>();
        while (all.size() < runs) {
            Plan plan = plan(table);
            Run run = run(plan, scratch);
            Results results = new Results(plan.title(), run, line -> say(table + ": " + line));
            plan.measure(run, results);
            all.add(results);
        }
        publish(
                table,
                Medians.table(all.stream().map(Results::table).toList()),
                Medians.chart(all.stream().map(Results::chart).toList()),
                scratch);
    }

    private List<String> chosen() {
        return only == null ? tables : List.of(only);
    }

    private Plan plan(String table) {
        Plan plan = Plan.all().get(table);
        if (plan == null) {
            throw misuse(
                    "there is no table " + table + "; there are " + Plan.all().keySet());
        }
        return plan;
    }

    private Run run(Plan plan, Path scratch) {
        Set<Row> chosen = EnumSet.copyOf(plan.rows());
        if (rows != null) {
            chosen.retainAll(rows);
        }
        List<StoreFactory> factories = List.copyOf(stores == null ? plan.stores() : stores);
        return new Run(scratch, scale, seconds, factories, chosen, jvmFlags == null ? List.of() : jvmFlags);
    }
}
