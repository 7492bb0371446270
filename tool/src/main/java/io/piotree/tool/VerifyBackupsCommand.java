package io.piotree.tool;

import io.piotree.Backups;
import io.piotree.CorruptionException;
import io.piotree.WrongKeyException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify-backups",
        description = "Reads all that a restore would, and checks it.",
        footer = {"  piotree-tool verify-backups /backups/shop", "  piotree-tool verify-backups /backups/shop --all"})
final class VerifyBackupsCommand extends BackupsCommand {
    @Option(names = "--generation", paramLabel = "N", description = "Which one. The default is the latest.")
    @Nullable
    Long generation;

    @Option(names = "--all", description = "Each in turn, going on past any that is damaged or has another key.")
    boolean all;

    @Mixin
    KeyOption keyOption = new KeyOption();

    @Override
    void run(Backups backups, List<Long> numbers) throws IOException {
        if (all && generation != null) {
            throw new RefusedException("give --all or --generation, not both");
        }
        Backups keyed = withKey(backups, keyOption);
        long one = generation != null ? generation : numbers.get(numbers.size() - 1);
        for (long number : all ? numbers : List.of(one)) {
            try {
                Progress.during(streams(), () -> "reading generation " + number, () -> keyed.verify(number));
                streams().println("No damage in generation " + number + ".");
                streams().out().flush();
            } catch (CorruptionException | WrongKeyException e) {
                report(
                        e instanceof WrongKeyException ? ExitStatus.REFUSED : ExitStatus.DAMAGED,
                        "generation " + number + ": " + e.getMessage());
            }
        }
    }
}
