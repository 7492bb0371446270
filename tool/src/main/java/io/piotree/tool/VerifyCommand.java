package io.piotree.tool;

import io.piotree.PioStore;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "verify",
        description = "Reads all of a store and checks its checksums and structure.",
        footer = "  piotree-tool verify /var/lib/shop")
final class VerifyCommand extends StoreCommand {
    @Override
    public Integer call() throws IOException {
        try (PioStore store = openToRead()) {
            reading(store, store::verify);
            streams().println("No damage in " + Words.trees(store.treeNames().size()) + ".");
        }
        return ExitStatus.OK;
    }
}
