package io.piotree.tool;

import io.piotree.PioStore;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Copies a store, checking all that it reads. The copy is a store.",
        footer = "  piotree-tool backup /var/lib/shop /backups/shop-monday")
final class BackupCommand extends StoreCommand {
    @Parameters(index = "1", paramLabel = "TARGET", description = "A new or empty directory for the copy.")
    Path target = Path.of("");

    @Override
    public Integer call() throws IOException {
        try (PioStore store = openToRead();
                Staging staging = Staging.outside(directory, target)) {
            reading(store, () -> store.backup(staging.path()));
            staging.publish();
            streams().println("Copied " + Words.trees(store.treeNames().size()) + " to " + target + ".");
        }
        return ExitStatus.OK;
    }
}
