package io.piotree.trace;

import io.piotree.trace.postgres.Cluster;
import io.piotree.trace.postgres.Installation;
import io.piotree.trace.report.Progress;
import io.piotree.trace.support.FailureException;
import io.piotree.trace.support.OutputFile;
import io.piotree.trace.support.ShutdownGuard;
import io.piotree.trace.tpcc.Consistency;
import io.piotree.trace.tpcc.Population;
import io.piotree.trace.tpcc.Scale;
import io.piotree.trace.tpcc.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code capture} command. */
@Command(
        name = "capture",
        description = "Runs TPC-C on a private PostgreSQL server, and writes its trace.",
        sortOptions = false)
final class CaptureCommand extends Subcommand {
    @Option(names = "--warehouses", paramLabel = "W", required = true, description = "The size of the database.")
    private int warehouses;

    @Option(names = "--transactions", paramLabel = "N", required = true, description = "How many to run, in all.")
    private int transactions;

    @Option(names = "--clients", paramLabel = "C", description = "How many run at once. Default: 1.")
    private int clients = 1;

    @Option(
            names = "--shrink",
            paramLabel = "K",
            description = "Load K times fewer items, customers and orders than TPC-C says. Default: 1.")
    private int shrink = 1;

    @Option(names = "--out", paramLabel = "FILE", required = true, description = Streams.OUTPUT_HELP)
    private Path out = Path.of("");

    @Override
    public Integer call() throws IOException {
        Scale scale = new Scale(warehouses, shrink);
        Workload workload = new Workload(scale, transactions, clients);
        try (ShutdownGuard shutdown = new ShutdownGuard();
                OutputFile file = OutputFile.open(out, null)) {
            Installation postgres = Installation.find().requireComplete();
            try (Cluster cluster = new Cluster(postgres)) {
                streams().say("Starting a private PostgreSQL " + postgres.version());
                cluster.start();
                shutdown.wakeWith(cluster::stop);
                Path logs = record(cluster, scale, workload);
                cluster.stop();
                streams().say("Sorting the server's logs");
                streams().importLogs(logs, title(postgres), file, shutdown);
            } catch (SQLException e) {
                shutdown.check();
                throw new FailureException("PostgreSQL failed: " + e.getMessage(), e);
            } catch (IOException | FailureException e) {
                // Ctrl-C stops the server, and whatever was using it fails.
                shutdown.check();
                throw e;
            }
        }
        return ExitStatus.OK;
    }

    private Path record(Cluster cluster, Scale scale, Workload workload) throws SQLException, IOException {
        try (Connection connection = cluster.connect()) {
            streams().say("Loading " + warehouses + " warehouse(s)");
            Population.load(connection, scale);
            streams().say("Running " + transactions + " transaction(s) on " + clients + " client(s)");
            Path logs = cluster.record(() -> {
                try (Progress progress = new Progress(
                        streams().out(), "Running", transactions, streams().terminal())) {
                    workload.run(cluster::connect, progress::stepTo);
                }
            });
            Consistency.check(connection);
            streams().say("TPC-C's consistency conditions 1 to 4 hold");
            return logs;
        }
    }

    private String title(Installation postgres) {
        return "TPC-C on PostgreSQL " + postgres.version() + ": capture --warehouses " + warehouses + " --transactions "
                + transactions + " --clients " + clients + " --shrink " + shrink;
    }
}
