package io.piotree.jmh.tables;

import io.piotree.Change;
import io.piotree.ChangeBatch;
import io.piotree.ChangeFeed;
import io.piotree.Durability;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.WrongAnswerException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Puts on one thread, while another may follow the change feed and check each key. */
final class FollowedPuts {
    private FollowedPuts() {}

    /** The time ends once the consumer has had the last. */
    static double rate(Path parent, int puts, boolean followed) {
        try (Scratch scratch = new Scratch(parent, "followed");
                PioStore store =
                        PioStore.open(scratch.path(), StoreOptions.defaults().withDurability(Durability.BUFFERED))) {
            PioTree tree = store.tree("benchmark");
            ChangeFeed feed = followed ? store.changes(0) : null;
            CompletableFuture<Void> consumer = feed == null
                    ? CompletableFuture.allOf()
                    : CompletableFuture.runAsync(() -> follow(feed, puts), task -> new Thread(task).start());
            long start = System.nanoTime();
            for (int i = 0; i < puts; i++) {
                tree.put(FeaturesTable.key(i), FeaturesTable.value(i));
            }
            consumer.join();
            store.checkpoint();
            return FeaturesTable.rateSince(start, puts);
        }
    }

    private static void follow(ChangeFeed feed, int puts) {
        try (feed) {
            for (int seen = 0; seen < puts; ) {
                ChangeBatch batch = feed.poll(Duration.ofMinutes(1));
                if (batch == null) {
                    throw new WrongAnswerException("the change feed ends after " + seen + " of " + puts + " puts");
                }
                for (Change change : batch) {
                    FeaturesTable.check(change.key(), FeaturesTable.key(seen++));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CompletionException(e);
        }
    }
}
