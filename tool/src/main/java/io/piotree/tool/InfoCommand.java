package io.piotree.tool;

import io.piotree.KeyRange;
import io.piotree.PioStore;
import io.piotree.Snapshot;
import io.piotree.Statistics;
import io.piotree.TreeOptions;
import io.piotree.TreeView;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(
        name = "info",
        description = "Shows a store's size and trees, without reading their entries.",
        footer = "  piotree-tool info /var/lib/shop")
final class InfoCommand extends StoreCommand {
    private static final String ROW = "%15s  %10s  %s";

    @Override
    public Integer call() throws IOException {
        try (PioStore store = openToRead();
                Snapshot snapshot = store.snapshot()) {
            Statistics statistics = store.statistics();
            streams()
                    .println("Data file  " + Words.size(statistics.dataFileBytes()) + ", with "
                            + Words.size(statistics.usedDataBytes()) + " in use");
            streams().println("All files  " + Words.size(allFiles()));
            if (statistics.feedBytes() > 0) {
                streams().println("Changes    " + Words.size(statistics.feedBytes()) + " kept for the feed");
            }
            if (statistics.ownTime().isPresent()) {
                streams().println("Own clock  " + statistics.ownTime().get());
            }
            streams().println("Backend    " + statistics.backendReason());
            streams().println("");
            streams().println(ROW.formatted("~Entries", "~Size", "Tree"));
            for (String name : snapshot.treeNames()) {
                TreeView tree = snapshot.tree(name);
                String count = String.format(Locale.ROOT, "%,d", tree.approximateCount(KeyRange.all()));
                streams()
                        .println(ROW.formatted(
                                count,
                                Words.size(tree.approximateSize(KeyRange.all())),
                                Notation.name(name) + notesOn(tree.options())));
            }
        }
        return ExitStatus.OK;
    }

    private static String notesOn(TreeOptions options) {
        return options.timeToLive().map(life -> "  time to live " + life).orElse("")
                + (options.merger().isEmpty() ? "" : "  merger " + MergerName.of(options));
    }

    private long allFiles() throws IOException {
        long bytes = 0;
        for (String name : Directories.names(directory)) {
            bytes += Files.size(directory.resolve(name));
        }
        return bytes;
    }
}
