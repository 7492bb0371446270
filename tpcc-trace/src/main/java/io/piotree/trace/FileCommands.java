package io.piotree.trace;

import io.piotree.trace.format.Trace;
import io.piotree.trace.postgres.Installation;
import io.piotree.trace.report.Mix;
import io.piotree.trace.support.OutputFile;
import io.piotree.trace.support.ShutdownGuard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that only turn one file into another, or into a table. */
final class FileCommands {
    private FileCommands() {}

    @Command(name = "stats", description = "Shows a trace's mix of operations by index, beside the paper's.")
    static final class Stats extends Subcommand {
        @Parameters(
                paramLabel = "TRACE",
                arity = "0..1",
                description = Streams.TRACE_HELP + " Default: the built-in one.")
        private @Nullable Path file;

        @Override
        public Integer call() throws IOException {
            try (Trace trace = streams().read(file)) {
                Mix.print(streams().out(), trace);
            }
            return ExitStatus.OK;
        }
    }

    @Command(name = "convert", description = "Writes a trace again, as binary or as clean text.")
    static final class Convert extends Subcommand {
        @Parameters(index = "0", paramLabel = "TRACE", description = Streams.TRACE_HELP)
        private Path from = Path.of("");

        @Parameters(index = "1", paramLabel = "FILE", description = Streams.OUTPUT_HELP)
        private Path to = Path.of("");

        @Override
        public Integer call() throws IOException {
            try (OutputFile file = OutputFile.open(to, from);
                    Trace trace = streams().read(from)) {
                streams().write(trace, List.of(), file);
            }
            return ExitStatus.OK;
        }
    }

    @Command(name = "module", description = "Builds the module that records your own PostgreSQL server.")
    static final class BuildModule extends Subcommand {
        @Option(names = "--out", paramLabel = "FILE.so", required = true, description = "The shared library.")
        private Path out = Path.of("");

        @Override
        public Integer call() throws IOException {
            try (ShutdownGuard shutdown = new ShutdownGuard();
                    OutputFile file = OutputFile.open(out, null)) {
                Installation postgres = Installation.find();
                byte[] module = postgres.buildModule();
                shutdown.check();
                file.write(bytes -> bytes.write(module));
                streams().say("Wrote " + out + ", for PostgreSQL " + postgres.version());
            }
            return ExitStatus.OK;
        }
    }

    @Command(name = "import", description = "Makes a trace of the logs that the module wrote on your own server.")
    static final class Import extends Subcommand {
        @Parameters(paramLabel = "LOGS", description = "The directory that was given to piotree_trace_start.")
        private Path logs = Path.of("");

        @Option(names = "--out", paramLabel = "FILE", required = true, description = Streams.OUTPUT_HELP)
        private Path out = Path.of("");

        @Override
        public Integer call() throws IOException {
            try (ShutdownGuard shutdown = new ShutdownGuard();
                    OutputFile file = OutputFile.open(out, null)) {
                streams().importLogs(logs, "Recorded from PostgreSQL by piotree_trace", file, shutdown);
            }
            return ExitStatus.OK;
        }
    }
}
