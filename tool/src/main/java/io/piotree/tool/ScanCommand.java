package io.piotree.tool;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.MergeException;
import io.piotree.PioStore;
import io.piotree.Snapshot;
import io.piotree.TreeView;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "scan",
        description = "Prints a tree's entries in order: a key, a tab and a value a line.",
        footer = {
            "  piotree-tool scan /var/lib/shop names --prefix user:",
            "  piotree-tool scan /var/lib/shop orders --hex --reverse --limit 10",
            "  piotree-tool scan /var/lib/shop names --keys --from a --to n | wc -l"
        })
final class ScanCommand extends StoreCommand {
    @Parameters(index = "1", paramLabel = "TREE", description = "The tree's name.")
    String tree = "";

    @Option(names = "--from", paramLabel = "KEY", description = "Only keys at or above this one.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "KEY", description = "Only keys below this one.")
    @Nullable
    String to;

    @Option(names = "--prefix", paramLabel = "BYTES", description = "Only keys that start with these bytes.")
    @Nullable
    String prefix;

    @Option(names = "--reverse", description = "Print the same range from its greatest key down.")
    boolean reverse;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many entries.")
    long limit = Long.MAX_VALUE;

    @Option(names = "--keys", description = "Leave out the values.")
    boolean keys;

    @Mixin
    NotationOption option = new NotationOption();

    @Override
    public Integer call() throws IOException {
        if (limit < 0) {
            throw new RefusedException("--limit must not be negative");
        }
        KeyRange range = range();
        int status = ExitStatus.OK;
        try (PioStore store = openToRead();
                Snapshot snapshot = store.snapshot()) {
            TreeView chosen = tree(snapshot, tree);
            try (Cursor cursor = reverse ? chosen.scanDescending(range) : chosen.scan(range)) {
                for (long printed = 0; printed < limit && cursor.next(); printed++) {
                    try {
                        print(cursor.key(), keys ? null : cursor.value());
                    } catch (MergeException e) {
                        streams().complain(option.notation().format(cursor.key()) + ": " + e.getMessage());
                        status = ExitStatus.FAILED;
                    }
                }
            }
        }
        return status;
    }

    private KeyRange range() {
        Notation notation = option.notation();
        if (prefix != null) {
            if (from != null || to != null) {
                throw new RefusedException("give --prefix, or --from and --to, but not both");
            }
            return KeyRange.prefix(notation.parse("--prefix", prefix));
        }
        byte[] low = from == null ? new byte[0] : notation.parse("--from", from);
        if (to == null) {
            return KeyRange.from(low);
        }
        byte[] high = notation.parse("--to", to);
        if (Arrays.compareUnsigned(low, high) > 0) {
            throw new RefusedException("--from must not be above --to, even with --reverse");
        }
        return KeyRange.between(low, high);
    }

    private void print(byte[] key, byte @Nullable [] value) throws IOException {
        OutputStream out = streams().out();
        option.notation().write(key, out);
        if (value != null) {
            out.write('\t');
            option.notation().write(value, out);
        }
        out.write('\n');
    }
}
