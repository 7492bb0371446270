package io.piotree.tool;

import io.piotree.PioStore;
import io.piotree.Snapshot;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        description = "Prints one key's value.",
        footer = {
            "  piotree-tool get /var/lib/shop names user:1",
            "  piotree-tool get /var/lib/shop names 'tab\\x09and\\\\backslash'",
            "  piotree-tool get /var/lib/shop photos --hex 800000000000002a --raw >photo.jpg"
        })
final class GetCommand extends StoreCommand {
    @Parameters(index = "1", paramLabel = "TREE", description = "The tree's name.")
    String tree = "";

    @Parameters(index = "2", paramLabel = "KEY", description = "The key. Write any byte as \\xHH, and \\ as \\\\.")
    String key = "";

    @Mixin
    NotationOption option = new NotationOption();

    @Option(names = "--raw", description = "Print the value's own bytes, with no escapes and no newline.")
    boolean raw;

    @Override
    public Integer call() throws IOException {
        byte[] wanted = option.notation().parse("the key", key);
        byte[] value;
        try (PioStore store = openToRead();
                Snapshot snapshot = store.snapshot()) {
            value = tree(snapshot, tree).get(wanted);
        }
        if (value == null) {
            streams().complain("no such key");
            return ExitStatus.ABSENT;
        } else if (raw) {
            streams().out().write(value);
        } else {
            option.notation().write(value, streams().out());
            streams().out().write('\n');
        }
        return ExitStatus.OK;
    }
}
