package io.piotree.tool;

import io.piotree.PioStore;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "compact",
        description = "Returns a store's unused space to the file system, in place.",
        footer = "  piotree-tool compact /var/lib/shop")
final class CompactCommand extends StoreCommand {
    @Override
    public Integer call() throws IOException {
        long before;
        long after;
        try (PioStore store = open(OPTIONS)) {
            before = store.statistics().dataFileBytes();
            Progress.during(
                    streams(), () -> "rewrote " + Words.size(store.statistics().bytesWritten()), store::compact);
            after = store.statistics().dataFileBytes();
        }
        streams().println("The data file was " + Words.size(before) + ", and is now " + Words.size(after) + ".");
        return ExitStatus.OK;
    }
}
