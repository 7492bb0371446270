package io.piotree.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.StoreException;
import io.piotree.trace.report.Progress;
import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.FailureException;
import io.piotree.trace.support.Messages;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.concurrent.CancellationException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code tpcc-trace} command line. */
@Command(
        name = "tpcc-trace",
        description = "Captures and replays traces of PostgreSQL's index operations.",
        subcommands = {
            ReplayCommand.class,
            CaptureCommand.class,
            FileCommands.BuildModule.class,
            FileCommands.Import.class,
            FileCommands.Stats.class,
            FileCommands.Convert.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    final Streams streams;

    private Main(Streams streams) {
        this.streams = streams;
    }

    public static void main(String[] args) {
        PrintWriter out = new PrintWriter(System.out, true, UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        System.exit(run(new Streams(System.in, out, err, Progress.onTerminal()), args));
    }

    static int run(Streams streams, String... args) {
        PrintWriter out = streams.out();
        PrintWriter err = streams.err();
        CommandLine command = new CommandLine(new Main(streams))
                .setOut(out)
                .setErr(err)
                .setCaseInsensitiveEnumValuesAllowed(true)
                // A trace's name may start with @.
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, given) -> misused(err, e))
                .setExecutionExceptionHandler((e, failed, parsed) -> failed(err, e));
        try {
            int status = command.execute(args);
            if (out.checkError()) {
                Messages.complain(err, "cannot write to standard output");
                return ExitStatus.FAILURE;
            }
            return status;
        } catch (Error e) {
            // Left to the JVM it would exit with 1, which means a mismatch.
            return failed(err, e);
        }
    }

    private static int misused(PrintWriter err, ParameterException e) {
        Messages.complain(err, Messages.describe(e));
        err.println("Try '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return ExitStatus.BAD_INPUT;
    }

    private static int failed(PrintWriter err, Throwable e) {
        if (e instanceof CancellationException) {
            return ExitStatus.INTERRUPTED;
        } else if (e instanceof BadInputException) {
            Messages.complain(err, Messages.describe(e));
            return ExitStatus.BAD_INPUT;
        } else if (e instanceof FailureException
                || e instanceof StoreException
                || e instanceof IOException
                || e instanceof UncheckedIOException) {
            Messages.complain(err, Messages.describe(e));
        } else if (e instanceof OutOfMemoryError) {
            Messages.complain(err, "out of memory: lower --memory, or give Java a larger heap with -Xmx");
        } else {
            // A bug, whose report needs the stack.
            e.printStackTrace(err);
        }
        return ExitStatus.FAILURE;
    }
}
