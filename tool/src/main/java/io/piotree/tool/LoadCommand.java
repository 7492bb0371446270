package io.piotree.tool;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "load",
        description = "Makes a store from a dump, in a new or empty directory.",
        footer = {"  piotree-tool load /var/lib/copy shop.dump", "  gunzip <some.gz | piotree-tool load /var/lib/some"})
final class LoadCommand extends StoreCommand {
    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "The dump. Default: standard input.")
    @Nullable
    Path file;

    @Override
    public Integer call() throws IOException {
        if (file == null || file.toString().equals("-")) {
            load(streams().in(), "standard input");
        } else if (Files.isRegularFile(directory)) {
            throw new RefusedException(directory + " is a file: name the new store first, and then the dump");
        } else if (Files.notExists(file) || Files.isDirectory(file)) {
            throw new RefusedException(file + ": no such file");
        } else {
            try (InputStream in = Files.newInputStream(file)) {
                load(in, file.toString());
            }
        }
        return ExitStatus.OK;
    }

    private void load(InputStream in, String source) throws IOException {
        try (Staging staging = new Staging(directory);
                NewStore store = new NewStore(staging, keyOption)) {
            Progress.during(
                    streams(),
                    () -> "loaded " + Words.entries(store.entries()),
                    () -> DumpReader.read(in, source, store));
            store.publish();
            streams().println("Loaded " + store.summary() + ".");
        }
    }
}
