package io.piotree.tool;

import io.piotree.PioStore;
import java.io.IOException;
import java.nio.file.Path;
import javax.crypto.SecretKey;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "change-key",
        description = "Gives an encrypted store another key. It rewrites none of the data.",
        footer = "  piotree-tool change-key /var/lib/shop new.key --key-file old.key")
final class ChangeKeyCommand extends StoreCommand {
    @Parameters(index = "1", paramLabel = "NEW_KEY_FILE", description = "The new key, in hex.")
    Path newKeyFile = Path.of("");

    @Override
    public Integer call() throws IOException {
        SecretKey newKey = KeyOption.read(newKeyFile);
        if (keyOption.key() == null) {
            throw new RefusedException("give the store's present key with --key-file. To encrypt a store that has none,"
                    + " dump it and load that with the key");
        }
        try (PioStore store = open(OPTIONS)) {
            store.changeEncryptionKey(newKey);
        }
        streams().println("The store now opens with the key in " + newKeyFile + ". Earlier backups keep their keys.");
        return ExitStatus.OK;
    }
}
