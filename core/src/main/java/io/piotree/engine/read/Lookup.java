package io.piotree.engine.read;

import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Merging;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.History;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Counter;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.MultiPathSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Point searches in one version of one tree: the OPQ first, then the cached records, then the leaves. */
record Lookup(NodeReader nodes, ValueReader values, StoreParts store, FlushScheduler flusher) {
    /** A get that has to apply so many operands asks for a flush of its key. */
    private static final int MANY_OPERANDS = 512;

    /** {@code own} is a transaction's entry for the key, if it has one. */
    byte @Nullable [] get(Version version, int id, byte[] key, @Nullable Entry own) throws IOException {
        store.counters().add(Counter.GETS, 1);
        TreeState tree = own == null ? version.tree(id) : asOwnWritesSee(version.tree(id));
        Entry entry = own != null && !own.isOpen() ? own : over(own, find(version, tree, key));
        if (entry == null || !entry.isPlain()) {
            return entry == null ? null : valueOf(version, tree, key, entry);
        }
        // A value that has an array to itself has been copied out of a cache already.
        return own == null ? entry.payloadToRead() : entry.value();
    }

    /** A transaction may be older than its tree's merger. */
    TreeState asOwnWritesSee(TreeState tree) {
        Catalogue latest = store.commits().current().catalogue();
        return tree.rules().merging() == Merging.NONE && latest.has(tree.id())
                ? tree.withRules(latest.tree(tree.id()).rules())
                : tree;
    }

    Resolver resolverOf(TreeState tree) {
        return tree.resolver(values, store.commits().time());
    }

    private @Nullable Entry find(Version version, TreeState tree, byte[] key) throws IOException {
        Entry entry = new Entry();
        if (!findQueued(version, tree, key, entry)) {
            return findStored(version, tree, key, entry);
        }
        return entry.isOpen() ? over(entry, findStored(version, tree, key, new Entry())) : entry;
    }

    private @Nullable Entry findStored(Version version, TreeState tree, byte[] key, Entry into) throws IOException {
        Root root = tree.root();
        if (findCached(version, tree, key, into)) {
            return into;
        } else if (root == null || !MultiPathSearch.find(nodes, root, flusher.bufferCosts(tree.id()), key, into)) {
            checkNotLost(tree, key);
            return null;
        }
        store.caches().admit(version.epoch(), tree.id(), key, into);
        return into;
    }

    private boolean findQueued(Version version, TreeState tree, byte[] key, Entry found) throws IOException {
        boolean hit = tree.queue().find(key, version.lsn(), found);
        if (hit) {
            store.counters().add(Counter.QUEUE_HITS, 1);
        }
        return hit;
    }

    /** Beneath the OPQ, with no search of the tree. */
    private boolean findCached(Version version, TreeState tree, byte[] key, Entry found) {
        if (tree.ranges().hides(key)) {
            found.viewValue(Kind.DELETE.code(), Keys.LEAST, 0, 0);
            store.counters().add(Counter.QUEUE_HITS, 1);
            return true;
        }
        boolean hit = store.caches().records().find(version.epoch(), tree.id(), key, found);
        if (hit) {
            store.counters().add(Counter.RECORD_HITS, 1);
        }
        return hit;
    }

    private static @Nullable Entry over(@Nullable Entry operands, @Nullable Entry older) {
        if (operands != null && older != null) {
            operands.layOver(older);
        }
        return operands != null ? operands : older;
    }

    private byte @Nullable [] valueOf(Version version, TreeState tree, byte[] key, Entry entry) throws IOException {
        Time time = store.commits().time();
        if (entry.holds() == Tag.Holds.VALUE) {
            return entry.isDelete() || time.hasPassed(entry.expiry()) ? null : values.valueOf(entry);
        }
        Resolver resolver = resolverOf(tree);
        History history = resolver.historyOf(entry);
        if (history.added() >= MANY_OPERANDS
                && entry.isOperands()
                && store.commits().current().epoch() == version.epoch()) {
            flusher.reportDeadRange(Bounds.only(key.clone()).in(tree.id()));
        }
        return time.hasPassed(history.expiry()) ? null : resolver.valueOf(history);
    }

    /** Takes a key that has no entry. */
    private void checkNotLost(TreeState tree, byte[] key) throws DamagedFileException {
        Loss loss = Loss.of(tree.losses(), key);
        if (loss != null) {
            throw loss.damage(nodes.reader().data().path());
        }
    }

    List<byte @Nullable []> getAll(Version version, int id, byte[][] keys) throws IOException {
        TreeState tree = version.tree(id);
        store.counters().add(Counter.GETS, keys.length);
        Answers answers = new Answers(version, tree, keys);
        Integer[] order = new Integer[keys.length];
        Arrays.setAll(order, i -> i);
        int[] searched = new int[keys.length];
        MultiPathSearch.Results results = (added, found) -> {
            answers.set(searched[added], found);
            store.caches().admit(version.epoch(), id, keys[searched[added]], found);
        };
        Root root = tree.root();
        Entry entry = new Entry();
        int count = 0;
        try (MultiPathSearch search =
                root == null ? null : new MultiPathSearch(nodes, root, flusher.bufferCosts(id), results)) {
            boolean sorted = false;
            for (int nth = 0; nth < order.length; nth++) {
                // Order is worth its cost only to keys that may share a read.
                if (!sorted && search != null && search.hasMissed()) {
                    Arrays.sort(order, nth, order.length, (a, b) -> Arrays.compareUnsigned(keys[a], keys[b]));
                    sorted = true;
                }
                int i = order[nth];
                if ((findQueued(version, tree, keys[i], entry) && !answers.holdsIfOpen(i, entry))
                        || findCached(version, tree, keys[i], entry)) {
                    answers.set(i, entry);
                } else if (search != null) {
                    searched[count++] = i;
                    search.add(keys[i]);
                }
            }
            if (search != null) {
                search.finish();
            }
        }
        return answers.complete();
    }

    /** Outside values are left to the end, and read together. So are merges. */
    private final class Answers {
        private final Version version;
        private final TreeState tree;
        private final byte[][] keys;
        private final BitSet found = new BitSet();
        private final List<byte @Nullable []> all;
        private final List<Integer> outsideIndexes = new ArrayList<>();
        private final List<OutsideValue> outside = new ArrayList<>();
        private final Map<Integer, Entry> merges = new HashMap<>();

        Answers(Version version, TreeState tree, byte[][] keys) {
            this.version = version;
            this.tree = tree;
            this.keys = keys;
            all = new ArrayList<>(Collections.nCopies(keys.length, null));
        }

        /** Returns whether the entry needs an older one. */
        boolean holdsIfOpen(int index, Entry queued) {
            if (queued.isOpen()) {
                merges.put(index, queued.copy());
            }
            return queued.isOpen();
        }

        void set(int index, Entry entry) throws IOException {
            found.set(index);
            Entry operands = merges.isEmpty() ? null : merges.get(index);
            if (operands != null) {
                operands.layOver(entry.copy());
            } else if (entry.holds() != Tag.Holds.VALUE) {
                merges.put(index, entry.copy());
            } else if (!entry.isOutside()) {
                all.set(index, entry.isPlain() ? entry.value() : valueOf(version, tree, keys[index], entry));
            } else if (!store.commits().time().hasPassed(entry.expiry())) {
                outsideIndexes.add(index);
                outside.add(values.of(entry));
            }
        }

        List<byte @Nullable []> complete() throws IOException {
            for (int i = found.nextClearBit(0); i < keys.length; i = found.nextClearBit(i + 1)) {
                checkNotLost(tree, keys[i]);
            }
            for (Map.Entry<Integer, Entry> merge : merges.entrySet()) {
                all.set(merge.getKey(), valueOf(version, tree, keys[merge.getKey()], merge.getValue()));
            }
            List<byte[]> read = values.readAll(outside, true);
            for (int i = 0; i < read.size(); i++) {
                all.set(outsideIndexes.get(i), read.get(i));
            }
            return all;
        }
    }
}
