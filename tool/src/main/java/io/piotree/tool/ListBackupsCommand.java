package io.piotree.tool;

import io.piotree.Backups;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "list-backups",
        description = "Shows each generation: when it was taken, the size of its files, and how much of that was new.",
        footer = "  piotree-tool list-backups /backups/shop")
final class ListBackupsCommand extends BackupsCommand {
    private static final String ROW = "%10s  %-20s  %10s  %10s%s";

    @Override
    void run(Backups backups, List<Long> numbers) throws IOException {
        List<Backups.Generation> generations = backups.generations();
        streams().println(ROW.formatted("Generation", "Taken", "Size", "New", ""));
        for (Backups.Generation each : generations) {
            streams()
                    .println(ROW.formatted(
                            each.number(),
                            each.time().truncatedTo(ChronoUnit.SECONDS),
                            Words.size(each.bytes()),
                            Words.size(each.addedBytes()),
                            each.encrypted() ? "  encrypted" : ""));
        }
    }
}
