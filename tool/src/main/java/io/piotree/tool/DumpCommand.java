package io.piotree.tool;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.MergeException;
import io.piotree.PioStore;
import io.piotree.Snapshot;
import io.piotree.TreeOptions;
import io.piotree.TreeView;
import io.piotree.io.local.LocalDisk;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dump",
        description = "Writes a store's contents as checksummed text, for load to read.",
        footer = {
            "  piotree-tool dump /var/lib/shop shop.dump",
            "  piotree-tool dump /var/lib/shop --tree names --tree orders | gzip >some.gz"
        })
final class DumpCommand extends StoreCommand {
    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "A new file. Default: standard output.")
    @Nullable
    Path file;

    @Option(names = "--tree", paramLabel = "NAME", description = "Only this tree. May be repeated.")
    List<String> only = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        try (PioStore store = openToRead();
                Snapshot snapshot = store.snapshot()) {
            List<TreeView> trees = only.isEmpty()
                    ? snapshot.treeNames().stream().map(snapshot::tree).toList()
                    : only.stream()
                            .map(each -> tree(snapshot, each).name())
                            .distinct()
                            .map(snapshot::tree)
                            .toList();
            if (file == null || file.toString().equals("-")) {
                dump(store, trees, streams().out());
            } else {
                dumpToFile(store, trees, file);
            }
        }
        return ExitStatus.OK;
    }

    private void dumpToFile(PioStore store, List<TreeView> trees, Path path) throws IOException {
        Directories.requireOutside(directory, Directories.requireNewFile(path));
        Files.createFile(path);
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
            dump(store, trees, new BufferedOutputStream(Channels.newOutputStream(channel), 64 << 10));
            channel.force(true);
            LocalDisk.writable(path.toAbsolutePath().resolveSibling("."), null).sync();
        } catch (IOException | RuntimeException | Error e) {
            Files.deleteIfExists(path);
            throw e;
        }
    }

    private void dump(PioStore store, List<TreeView> trees, OutputStream out) throws IOException {
        DumpWriter writer = new DumpWriter(out);
        Optional<Instant> time = store.statistics().ownTime();
        if (time.isPresent()) {
            writer.clock(time.get());
        }
        reading(store, () -> {
            for (TreeView tree : trees) {
                dump(tree, writer);
            }
        });
        writer.end();
    }

    private static void dump(TreeView tree, DumpWriter writer) throws IOException {
        writer.tree(tree.name());
        TreeOptions options = tree.options();
        if (options.timeToLive().isPresent() || options.merger().isPresent()) {
            writer.options(options);
        }
        try (Cursor cursor = tree.scan(KeyRange.all())) {
            while (cursor.next()) {
                try {
                    writer.entry(cursor.key(), cursor.value(), cursor.expiry());
                } catch (MergeException e) {
                    writer.unmerged(cursor.key(), e.value(), e.operands(), cursor.expiry());
                }
            }
        }
    }
}
