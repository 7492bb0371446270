package io.piotree.tool;

import io.piotree.PioStore;
import io.piotree.Snapshot;
import io.piotree.StoreOptions;
import io.piotree.TreeView;
import io.piotree.engine.admin.StoreDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command whose first argument is a store. */
abstract class StoreCommand extends Subcommand {
    /** A command reads its store once, so spare memory is of no use to it. A small heap means a small container. */
    static final StoreOptions OPTIONS = StoreOptions.defaults()
            .withMemoryBudget(
                    Math.max(1 << 20, Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8)));

    @Parameters(index = "0", paramLabel = "STORE", description = "The store's directory.")
    Path directory = Path.of("");

    @Mixin
    KeyOption keyOption = new KeyOption();

    /** As a follower, so that a service can run or start meanwhile; unless only an older release has written it. */
    final PioStore openToRead() throws IOException {
        Directories.requireStore(directory);
        return Files.exists(directory.resolve(StoreDirectory.FOLLOWERS))
                ? PioStore.follow(directory, keyOption.addTo(OPTIONS))
                : open(OPTIONS.withReadOnly(true));
    }

    /** Never makes a store. */
    final PioStore open(StoreOptions options) throws IOException {
        Directories.requireStore(directory);
        return PioStore.open(directory, keyOption.addTo(options));
    }

    /** The tree that an argument names. */
    final TreeView tree(Snapshot store, String argument) {
        String name = Notation.parseName(argument);
        if (!store.treeNames().contains(name)) {
            throw new RefusedException(
                    directory + " has no tree named " + Notation.name(name) + ": the info command lists its trees");
        }
        return store.tree(name);
    }

    /** Runs work that reads about all of the store. */
    final void reading(PioStore store, Progress.Work work) throws IOException {
        String total = Words.size(store.statistics().usedDataBytes());
        Progress.during(
                streams(), () -> "read " + Words.size(store.statistics().bytesRead()) + " of about " + total, work);
    }
}
