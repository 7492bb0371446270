package io.piotree.tool;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.admin.Salvage;
import io.piotree.engine.version.TreeRules;
import io.piotree.entry.History;
import io.piotree.entry.Tag;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "salvage",
        description = "Copies what is readable of a damaged store, and lists what is lost.",
        footer = "  piotree-tool salvage /var/lib/shop /var/lib/shop-saved | tee lost.txt")
final class SalvageCommand extends StoreCommand {
    @Parameters(index = "1", paramLabel = "TARGET", description = "A new or empty directory for the copy.")
    Path target = Path.of("");

    @Mixin
    NotationOption option = new NotationOption();

    @Override
    public Integer call() throws IOException {
        Directories.requireStore(directory);
        try (Staging staging = Staging.outside(directory, target);
                NewStore store = new NewStore(staging, keyOption)) {
            Copier copier = new Copier(store);
            Progress.during(
                    streams(),
                    () -> "saved " + Words.entries(store.entries()),
                    () -> Salvage.read(directory, keyOption.key(), copier));
            // A copy with gaps must not outlive the list of them.
            streams().out().flush();
            store.publish();
            streams().println("Saved " + store.summary() + (copier.whole ? ". No loss was found." : "."));
            return copier.whole ? ExitStatus.OK : ExitStatus.DAMAGED;
        }
    }

    private final class Copier implements Salvage.Listener {
        private final NewStore store;
        private String tree = "";
        private boolean whole = true;

        Copier(NewStore store) {
            this.store = store;
        }

        @Override
        public void time(long millis) {
            store.clock(Instant.ofEpochMilli(millis));
        }

        @Override
        public void tree(String name, TreeRules rules) {
            tree = name;
            store.tree(name);
            store.options(MergerName.valueOf(rules.merging().name()).options(rules.timeToLive()));
        }

        @Override
        public void entry(byte[] key, History history) throws IOException {
            Optional<Instant> expiry = history.expiry() == Tag.NEVER
                    ? Optional.empty()
                    : Optional.of(Instant.ofEpochMilli(history.expiry()));
            if (history.operands().isEmpty()) {
                store.entry(key, requireNonNull(history.value()), expiry);
            } else {
                store.unmerged(key, history.value(), history.operands(), expiry);
            }
        }

        @Override
        public void lost(byte[] low, byte @Nullable [] high, String cause) throws IOException {
            Notation notation = option.notation();
            report("lost", Notation.name(tree), notation.format(low), high == null ? "" : notation.format(high), cause);
        }

        @Override
        public void warning(String message) throws IOException {
            report("warning", message);
        }

        private void report(String... fields) throws IOException {
            whole = false;
            streams().println(fields);
        }
    }
}
