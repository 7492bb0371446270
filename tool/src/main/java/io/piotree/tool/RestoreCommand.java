package io.piotree.tool;

import io.piotree.Backups;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = "Makes a store of one generation of backups, checking all that it reads.",
        footer = {
            "  piotree-tool restore /backups/shop /var/lib/shop",
            "  piotree-tool restore /backups/shop /tmp/shop-then --generation 12"
        })
final class RestoreCommand extends BackupsCommand {
    @Parameters(index = "1", paramLabel = "TARGET", description = "A new or empty directory for the store.")
    Path target = Path.of("");

    @Option(names = "--generation", paramLabel = "N", description = "Which one. The default is the latest.")
    @Nullable
    Long generation;

    @Mixin
    KeyOption keyOption = new KeyOption();

    @Override
    void run(Backups backups, List<Long> numbers) throws IOException {
        long number = generation != null ? generation : numbers.get(numbers.size() - 1);
        Backups keyed = withKey(backups, keyOption);
        try (Staging staging = new Staging(target)) {
            Progress.during(
                    streams(), () -> "restoring generation " + number, () -> keyed.restore(number, staging.path()));
            staging.publish();
        }
        streams().println("Restored generation " + number + " to " + target + ".");
    }
}
