package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A model of a store with expiry and merges. It is written directly, or from a change feed. */
final class Replica {
    static final long NEVER = Long.MAX_VALUE;

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Held(byte[] value, long expiry) {}

    private final Map<String, NavigableMap<byte[], Held>> trees = new TreeMap<>();
    private final Merger merger;

    Replica(Merger merger) {
        this.merger = merger;
    }

    Replica copy() {
        Replica copy = new Replica(merger);
        trees.forEach((name, entries) -> copy.tree(name).putAll(entries));
        return copy;
    }

    NavigableMap<byte[], Held> tree(String name) {
        return trees.computeIfAbsent(name, absent -> new TreeMap<>(Arrays::compareUnsigned));
    }

    NavigableMap<byte[], byte[]> live(String name, long now) {
        NavigableMap<byte[], byte[]> live = Fixtures.emptyMap();
        tree(name).forEach((key, held) -> {
            if (held.expiry() > now) {
                live.put(key, held.value());
            }
        });
        return live;
    }

    void merge(String tree, byte[] key, byte[] operand, long now, long expiry) {
        tree(tree)
                .compute(
                        key,
                        (same, old) -> old == null || old.expiry() <= now
                                ? new Held(merger.merge(null, operand), expiry)
                                : new Held(merger.merge(old.value(), operand), old.expiry()));
    }

    void deleteRange(String tree, KeyRange range) {
        tree(tree).keySet().removeIf(range.bounds(false)::contains);
    }

    void drop(String tree) {
        trees.remove(tree);
    }

    void rename(String from, String to) {
        trees.put(to, tree(from));
        drop(from);
    }

    /** Applies all that the feed has now, and returns how many batches that was. */
    int follow(ChangeFeed feed) {
        int batches = 0;
        for (long last = feed.position(); ; batches++) {
            ChangeBatch batch = poll(feed);
            if (batch == null) {
                return batches;
            }
            assertThat(batch.position()).isGreaterThan(last);
            last = batch.position();
            batch.forEach(this::apply);
        }
    }

    static ChangeBatch poll(ChangeFeed feed) {
        try {
            return feed.poll(Duration.ZERO);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private void apply(Change change) {
        long expiry = change.expiry().map(Instant::toEpochMilli).orElse(NEVER);
        switch (change.type()) {
            case PUT -> tree(change.tree()).put(change.key(), new Held(change.value(), expiry));
            case DELETE -> tree(change.tree()).remove(change.key());
            // With no time, the store had nothing left that expires: what still does here has been removed there.
            case MERGE ->
                merge(
                        change.tree(),
                        change.key(),
                        change.value(),
                        change.time().map(Instant::toEpochMilli).orElse(NEVER - 1),
                        expiry);
            case DELETE_RANGE -> deleteRange(change.tree(), change.range());
            case DROP_TREE -> drop(change.tree());
            case RENAME_TREE -> rename(change.tree(), change.newName());
        }
    }
}
