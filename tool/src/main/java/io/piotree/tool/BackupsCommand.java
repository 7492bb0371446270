package io.piotree.tool;

import io.piotree.Backups;
import io.piotree.CorruptionException;
import io.piotree.StoreLockedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.crypto.SecretKey;
import picocli.CommandLine.Parameters;

/** A command whose first argument is a directory of generations. */
abstract class BackupsCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "BACKUPS", description = "The directory that backup --incremental wrote.")
    Path directory = Path.of("");

    /** The gravest that has been reported. */
    private int status = ExitStatus.OK;

    /** Takes the numbers of the generations, of which there is at least one. */
    abstract void run(Backups backups, List<Long> numbers) throws IOException;

    @Override
    public final Integer call() throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new RefusedException(
                    directory + (Files.exists(directory) ? " is not a directory" : ": no such directory"));
        }
        Backups backups = Backups.in(directory);
        try {
            refusing(directory, () -> {
                List<Long> numbers = backups.numbers();
                if (numbers.isEmpty()) {
                    throw new RefusedException(directory + " holds no generation: backup --incremental adds one");
                }
                run(backups, numbers);
            });
        } catch (CorruptionException e) {
            report(ExitStatus.DAMAGED, e.getMessage() + ". verify-backups --all tells which generations are sound");
        }
        return status;
    }

    /** For a failure that the command may go on past. */
    final void report(int exitStatus, String message) {
        streams().complain(message);
        status = Math.max(status, exitStatus);
    }

    /** Runs work on a directory of generations, and words what that refuses for an operator. */
    static void refusing(Path directory, Progress.Work work) throws IOException {
        try {
            work.run();
        } catch (IllegalArgumentException e) {
            throw new RefusedException(String.valueOf(e.getMessage()));
        } catch (StoreLockedException e) {
            throw new RefusedException(directory + " is locked: another backup or prune is at work in it");
        }
    }

    static Backups withKey(Backups backups, KeyOption option) throws IOException {
        SecretKey key = option.key();
        return key == null ? backups : backups.withEncryptionKey(key);
    }
}
