package io.piotree.tool;

import io.piotree.Backups;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "prune-backups",
        description = "Removes all but the latest generations, and the files that only the others need.",
        footer = "  piotree-tool prune-backups /backups/shop --keep 7")
final class PruneBackupsCommand extends BackupsCommand {
    @Option(names = "--keep", paramLabel = "N", required = true, description = "How many to keep, at least 1.")
    int keep;

    @Override
    void run(Backups backups, List<Long> numbers) throws IOException {
        int removed = backups.prune(keep).size();
        streams()
                .println("Removed " + removed + (removed == 1 ? " generation" : " generations") + " and kept "
                        + backups.numbers().size() + ".");
    }
}
