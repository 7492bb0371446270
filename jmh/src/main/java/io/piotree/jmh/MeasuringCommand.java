package io.piotree.jmh;

import io.piotree.StoreException;
import io.piotree.instruments.chart.Chart;
import io.piotree.jmh.device.TestFile;
import io.piotree.jmh.report.Table;
import io.piotree.jmh.system.Machine;
import io.piotree.jmh.system.Processes;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.WrongAnswerException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that measures in a scratch directory and in a JVM of its own, and writes tables and charts. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class MeasuringCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--dir", paramLabel = "D", description = "On the disk to measure. It is left as it was.")
    Path directory = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--out", paramLabel = "DIR", description = "Where to write NAME.md, NAME.csv and NAME.svg.")
    @Nullable
    Path out;

    @Option(names = "--runs", paramLabel = "N", description = "Repeat each, and give medians and ranges.")
    int runs = 1;

    @Option(names = "--no-fork", description = "Run in this JVM, with whatever heap and flags it has.")
    boolean noFork;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** Refuses what cannot be measured. It sees all that was asked for, so that no mistake shows after an hour. */
    abstract void check(Scratch scratch) throws IOException;

    /** Returns the exit status. */
    abstract int measure(Path scratch) throws IOException;

    CommandLine parser() {
        // A forked run repeats the arguments, and then names its own directory.
        return new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true).setOverwrittenOptionsAllowed(true);
    }

    @Override
    public Integer call() {
        if (runs < 1) {
            throw misuse("--runs must be at least 1");
        }
        try (Scratch scratch = new Scratch(directory, "piotree-benchmarks")) {
            check(scratch);
            if (out != null) {
                Files.createDirectories(out);
            }
            Thread onSignal = new Thread(() -> abandon(scratch));
            Runtime.getRuntime().addShutdownHook(onSignal);
            try {
                return measure(scratch.path());
            } finally {
                Runtime.getRuntime().removeShutdownHook(onSignal);
            }
        } catch (IOException
                | UncheckedIOException
                | StoreException
                | WrongAnswerException
                | IllegalArgumentException e) {
            say("error: " + (e instanceof FileSystemException ? e : e.getMessage()));
            return 1;
        }
    }

    private static void abandon(Scratch scratch) {
        Processes.killDescendants();
        scratch.close();
    }

    int fork(List<String> flags, Path scratch, String... more) throws IOException {
        List<String> arguments =
                new ArrayList<>(spec.commandLine().getParseResult().originalArgs());
        arguments.addAll(List.of("--no-fork", "--dir=" + scratch));
        arguments.addAll(List.of(more));
        return Processes.await(
                Processes.java(flags, getClass(), arguments).inheritIO().start());
    }

    void publish(String name, Table figures, Chart chart, Path scratch) throws IOException {
        Table table = figures.withNote(Machine.describe(scratch) + " Backend "
                + TestFile.automaticBackend(scratch).label() + ".");
        spec.commandLine().getOut().println(table.markdown());
        write(name, table);
        write(name, chart);
    }

    void write(String name, Table table) throws IOException {
        if (out != null) {
            table.write(out, name);
        }
    }

    void write(String name, Chart chart) throws IOException {
        if (out != null && chart.isEmpty()) {
            Files.deleteIfExists(out.resolve(name + ".svg"));
        } else if (out != null) {
            Files.writeString(out.resolve(name + ".svg"), chart.svg());
        }
    }

    void say(String line) {
        spec.commandLine().getErr().println(line);
    }

    ParameterException misuse(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
