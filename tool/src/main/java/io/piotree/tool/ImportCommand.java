package io.piotree.tool;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import-rocksdb",
        description = "Copies a RocksDB database into a new store, a tree for each column family.",
        footer = {
            "  piotree-tool import-rocksdb /var/lib/shop-rocksdb /var/lib/shop",
            "  piotree-tool import-rocksdb /data/rocksdb /data/shop --wal-dir /logs/rocksdb",
            "",
            "It refuses a custom comparator, and merges that only your code can resolve. Of a wide-column entity it"
                    + " copies only the default column, and cannot tell that there were others."
        })
final class ImportCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SOURCE", description = "A stopped database, or a checkpoint. Only read.")
    Path source = Path.of("");

    @Parameters(index = "1", paramLabel = "DIRECTORY", description = "A new or empty directory for the store.")
    Path target = Path.of("");

    @Option(names = "--wal-dir", paramLabel = "DIR", description = "Where its write-ahead log is, if not in SOURCE.")
    @Nullable
    Path walDirectory;

    @Mixin
    KeyOption keyOption = new KeyOption();

    @Override
    public Integer call() throws IOException {
        try (RocksDirectory directory = RocksDirectory.hold(source, walDirectory)) {
            RocksLibrary.load();
            Directories.requireVacant(target);
            Directories.requireOutside(directory.wal(), target);
            try (Staging staging = Staging.outside(source, target);
                    NewStore store = new NewStore(staging, keyOption)) {
                Import work = new Import(store);
                Progress.during(streams(), work::progress, () -> {
                    directory.whileUnchanged(() -> work.copy(directory));
                    work.check();
                });
                // A copy must not outlive the notes on how it differs.
                work.report(streams());
                if (!directory.hasWal()) {
                    streams().println("No write-ahead log was found, so only what had been flushed was copied.");
                }
                streams().out().flush();
                store.publish();
                streams().println("Imported " + store.summary() + ". Each tree's count and hash match the source's.");
                return ExitStatus.OK;
            }
        } catch (RocksFailures.DamagedException e) {
            streams().complain(String.valueOf(e.getMessage()));
            return ExitStatus.DAMAGED;
        }
    }
}
