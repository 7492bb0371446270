package io.piotree.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.piotree.CorruptionException;
import io.piotree.StoreException;
import io.piotree.StoreLockedException;
import io.piotree.WrongKeyException;
import io.piotree.cipher.KeyMismatchException;
import io.piotree.io.LockedException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code piotree-tool} command line. */
@Command(
        name = "piotree-tool",
        description =
                "Inspects, copies and repairs piotree stores. The commands that only read work while a service runs.",
        subcommands = {
            InfoCommand.class,
            VerifyCommand.class,
            GetCommand.class,
            ScanCommand.class,
            DumpCommand.class,
            LoadCommand.class,
            ImportCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ListBackupsCommand.class,
            VerifyBackupsCommand.class,
            PruneBackupsCommand.class,
            CompactCommand.class,
            SalvageCommand.class,
            ChangeKeyCommand.class,
            ProbeCommand.class,
            TuneCommand.class
        },
        synopsisSubcommandLabel = "COMMAND",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            ExitStatus.OK + ":Done.",
            ExitStatus.ABSENT + ":get found no such key.",
            ExitStatus.REFUSED + ":An argument, a path, a key or a dump was refused, or the store is in use.",
            ExitStatus.FAILED + ":The disk or the JVM failed, or salvage could make no copy.",
            ExitStatus.DAMAGED + ":The store is damaged. From salvage, the copy was made but may lack something."
        },
        footer = "%nFor a command's options and examples: piotree-tool COMMAND --help")
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = Integer.MAX_VALUE,
            description = "Show this help.")
    boolean help;

    final Streams streams;

    private Main(Streams streams) {
        this.streams = streams;
    }

    public static void main(String[] arguments) {
        // System.out would swallow a failed write, and a dump to a full disk would seem to succeed.
        BufferedOutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 64 << 10);
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        System.exit(run(new Streams(System.in, out, err, Duration.ofSeconds(5)), arguments));
    }

    static int run(Streams streams, String... arguments) {
        CommandLine commands = new CommandLine(new Main(streams))
                .setOut(new PrintWriter(streams.out(), true, UTF_8))
                .setErr(streams.err())
                // A key may start with @.
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, given) -> misused(streams, e))
                .setExecutionExceptionHandler((e, command, parsed) -> failed(streams, e));
        int status = ExitStatus.OK;
        try {
            status = commands.execute(arguments);
            streams.out().flush();
            return status;
        } catch (IOException | Error e) {
            // Left to the JVM, an Error would exit with the status of an absent key.
            return status == ExitStatus.OK ? failed(streams, e) : status;
        }
    }

    private static int misused(Streams streams, ParameterException e) {
        streams.complain(describe(e));
        streams.err().println("Try '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return ExitStatus.REFUSED;
    }

    private static int failed(Streams streams, Throwable e) {
        if (e instanceof UncheckedIOException unchecked) {
            return failed(streams, requireNonNull(unchecked.getCause()));
        } else if (e instanceof RefusedException
                || e instanceof WrongKeyException
                || e instanceof KeyMismatchException) {
            streams.complain(describe(e));
            return ExitStatus.REFUSED;
        } else if (e instanceof StoreLockedException || e instanceof LockedException) {
            streams.complain(describe(e) + ". Stop the service that uses it, or work on a backup");
            return ExitStatus.REFUSED;
        } else if (e instanceof CorruptionException) {
            streams.complain(describe(e) + ". The salvage command copies what is still readable");
            return ExitStatus.DAMAGED;
        } else if (e instanceof IOException && "Broken pipe".equals(e.getMessage())) {
            return ExitStatus.PIPE_CLOSED;
        } else if (e instanceof IOException || e instanceof StoreException) {
            streams.complain(describe(e));
        } else if (e instanceof OutOfMemoryError || e.getCause() instanceof OutOfMemoryError) {
            // The JVM reuses one error, and try-with-resources wraps it if a close throws that too.
            streams.complain("out of memory: give Java a larger heap, as in java -Xmx2g -jar piotree-tool.jar");
        } else {
            // A bug, whose report needs the stack.
            e.printStackTrace(streams.err());
        }
        return ExitStatus.FAILED;
    }

    private static String describe(Throwable e) {
        if (e instanceof AccessDeniedException) {
            return e.getMessage() + ": permission denied";
        }
        boolean onlyAPath = e instanceof FileSystemException file && file.getReason() == null;
        return onlyAPath ? e.toString() : requireNonNullElse(e.getMessage(), e.toString());
    }
}
