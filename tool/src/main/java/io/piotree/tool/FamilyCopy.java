package io.piotree.tool;

import io.piotree.Codecs;
import io.piotree.TreeOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Copies one column family into a tree, and notes each way in which the tree differs from it. */
final class FamilyCopy {
    record Result(String tree, Tally.Total total, List<String> notes) {}

    private static final int LONGEST_TREE_NAME = 255;
    /** A TtlDB takes an earlier time for damage. */
    private static final int EARLIEST_STAMP = 1_368_146_402;

    private final RocksSource source;
    private final RocksFamily family;
    private final NewStore store;
    private final Optional<Duration> timeToLive;
    private final Tally tally = new Tally();
    private final List<String> notes = new ArrayList<>();
    private final Instant start = Instant.now();
    private long expired;

    private FamilyCopy(RocksSource source, RocksFamily family, NewStore store) {
        this.source = source;
        this.family = family;
        this.store = store;
        this.timeToLive = family.timeToLive();
    }

    static Result run(RocksSource source, RocksFamily family, NewStore store) throws IOException {
        return new FamilyCopy(source, family, store).run();
    }

    private Result run() throws IOException {
        String tree = ownName().orElseGet(this::spareName);
        store.tree(tree);
        timeToLive.ifPresent(life -> store.options(TreeOptions.defaults().withTimeToLive(life)));
        source.read(family, family.isStamped() ? this::addStamped : (key, value) -> add(key, value, Optional.empty()));
        noteSettings();
        return new Result(tree, tally.total(), notes);
    }

    private Optional<String> ownName() {
        byte[] name = family.name();
        try {
            return name.length == 0 || name.length > LONGEST_TREE_NAME
                    ? Optional.empty()
                    : Optional.of(Codecs.STRING.decode(name));
        } catch (IllegalArgumentException notUtf8) {
            return Optional.empty();
        }
    }

    /** RocksDB cannot rename a family, so a refusal would leave the user no way on. */
    private String spareName() {
        String name = "family-" + source.families().indexOf(family);
        while (isAFamily(name)) {
            name += "_";
        }
        notes.add("It is " + family + ", renamed since a tree's name is 1 to 255 bytes of UTF-8.");
        return name;
    }

    private boolean isAFamily(String name) {
        return source.families().stream().anyMatch(other -> Arrays.equals(other.name(), Codecs.STRING.encode(name)));
    }

    private void addStamped(byte[] key, byte[] stamped) {
        int length = stamped.length - Integer.BYTES;
        int written = length < 0
                ? 0
                : ByteBuffer.wrap(stamped).order(ByteOrder.LITTLE_ENDIAN).getInt(length);
        if (written < EARLIEST_STAMP) {
            throw new RefusedException(family + " is a TtlDB's, but the value of the key " + RocksSource.quote(key)
                    + " does not end in a time");
        }
        Optional<Instant> expiry = timeToLive.map(Instant.ofEpochSecond(written)::plus);
        if (expiry.isPresent() && !expiry.get().isAfter(start)) {
            expired++;
        }
        add(key, Arrays.copyOf(stamped, length), expiry);
    }

    private void add(byte[] key, byte[] value, Optional<Instant> expiry) {
        tally.add(key, value, expiry);
        try {
            store.entry(key, value, expiry);
        } catch (IllegalArgumentException e) {
            throw new RefusedException(family + ", at the key " + RocksSource.quote(key) + ": " + e.getMessage());
        }
    }

    private void noteSettings() {
        if (!family.isRecorded()) {
            notes.add("No OPTIONS file describes it. If it was a TtlDB's, each value still ends in a 4-byte time.");
        }
        if (family.isStamped()) {
            notes.add("It was a TtlDB's, so each value's 4-byte time was taken off. "
                    + timeToLive
                            .map(life -> "Entries expire " + life.toSeconds() + " s after they were written, which has"
                                    + " passed for " + Words.entries(expired) + ".")
                            .orElse("No time to live is recorded, so nothing expires."));
        }
        family.mergeOperatorName()
                .ifPresent(name -> notes.add((source.resolvesMerges(family)
                                ? "Any merges were resolved into values, by " + name + "."
                                : "No merges were waiting for " + name + ".")
                        + " The tree has no merger."));
        family.compactionFilter()
                .ifPresent(name ->
                        notes.add("The compaction filter " + name + " was not run, so what it would drop is kept."));
    }
}
