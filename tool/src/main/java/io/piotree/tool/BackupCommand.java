package io.piotree.tool;

import io.piotree.Backups;
import io.piotree.PioStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Copies a store, checking all that it reads. The copy is a store, or a generation of backups.",
        footer = {
            "  piotree-tool backup /var/lib/shop /backups/shop-monday",
            "  piotree-tool backup --incremental /var/lib/shop /backups/shop"
        })
final class BackupCommand extends StoreCommand {
    @Parameters(
            index = "1",
            paramLabel = "TARGET",
            description = "A new or empty directory, or one that holds generations.")
    Path target = Path.of("");

    @Option(
            names = "--incremental",
            description = "Add a generation, with only what has changed. Implied if TARGET holds generations.")
    boolean incremental;

    @Override
    public Integer call() throws IOException {
        try (PioStore store = openToRead()) {
            if (incremental || Directories.holdsBackups(target)) {
                addGeneration(store);
            } else {
                copy(store);
            }
        }
        return ExitStatus.OK;
    }

    private void copy(PioStore store) throws IOException {
        try (Staging staging = Staging.outside(directory, target)) {
            reading(store, () -> store.backup(staging.path()));
            staging.publish();
            streams().println("Copied " + Words.trees(store.treeNames().size()) + " to " + target + ".");
        }
    }

    private void addGeneration(PioStore store) throws IOException {
        if (!Files.isDirectory(target)) {
            Directories.requireVacant(target);
        }
        Directories.requireOutside(directory, target);
        reading(
                store,
                () -> BackupsCommand.refusing(target, () -> {
                    Backups.Generation added = Backups.in(target).add(store);
                    streams()
                            .println("Added generation " + added.number() + " to " + target + ": wrote "
                                    + Words.size(added.addedBytes()) + " of the " + Words.size(added.bytes())
                                    + " that it needs.");
                }));
    }
}
