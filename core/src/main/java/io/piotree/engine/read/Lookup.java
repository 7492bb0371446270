package io.piotree.engine.read;

import io.piotree.engine.memory.Caches;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Counter;
import io.piotree.storage.Counters;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.MultiPathSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Point searches in one version of one tree: the OPQ first, then the cached records, then the leaves. */
record Lookup(NodeReader nodes, Caches caches, ValueReader values, Counters counters, IntFunction<BufferCosts> costs) {
    byte @Nullable [] get(Version version, int id, byte[] key) throws IOException {
        counters.add(Counter.GETS, 1);
        TreeState tree = version.tree(id);
        Entry entry = new Entry();
        Root root = tree.root();
        if (!findInMemory(version, tree, key, entry)) {
            if (root == null || !MultiPathSearch.find(nodes, root, costs.apply(id), key, entry)) {
                checkNotLost(tree, key);
                return null;
            }
            caches.admit(version.epoch(), id, key, entry);
        }
        return entry.kind() == Kind.DELETE ? null : values.valueOf(entry);
    }

    private boolean findInMemory(Version version, TreeState tree, byte[] key, Entry found) throws IOException {
        if (tree.queue().find(key, version.lsn(), found)) {
            counters.add(Counter.QUEUE_HITS, 1);
            return true;
        }
        if (tree.ranges().hides(key)) {
            found.viewValue(Kind.DELETE.code(), Keys.LEAST, 0, 0);
            counters.add(Counter.QUEUE_HITS, 1);
            return true;
        }
        boolean hit = caches.records().find(version.epoch(), tree.id(), key, found);
        if (hit) {
            counters.add(Counter.RECORD_HITS, 1);
        }
        return hit;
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
        counters.add(Counter.GETS, keys.length);
        Answers answers = new Answers(keys.length);
        Integer[] order = new Integer[keys.length];
        Arrays.setAll(order, i -> i);
        int[] searched = new int[keys.length];
        MultiPathSearch.Results results = (added, found) -> {
            answers.set(searched[added], found);
            caches.admit(version.epoch(), id, keys[searched[added]], found);
        };
        Root root = tree.root();
        Entry entry = new Entry();
        int count = 0;
        try (MultiPathSearch search =
                root == null ? null : new MultiPathSearch(nodes, root, costs.apply(id), results)) {
            boolean sorted = false;
            for (int nth = 0; nth < order.length; nth++) {
                // Order is worth its cost only to keys that may share a read.
                if (!sorted && search != null && search.hasMissed()) {
                    Arrays.sort(order, nth, order.length, (a, b) -> Arrays.compareUnsigned(keys[a], keys[b]));
                    sorted = true;
                }
                int i = order[nth];
                if (findInMemory(version, tree, keys[i], entry)) {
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
        for (int i = answers.found.nextClearBit(0); i < keys.length; i = answers.found.nextClearBit(i + 1)) {
            checkNotLost(tree, keys[i]);
        }
        return answers.complete();
    }

    /** Outside values are left to the end, and read together. */
    private final class Answers {
        private final BitSet found = new BitSet();
        private final List<byte @Nullable []> all;
        private final List<Integer> outsideIndexes = new ArrayList<>();
        private final List<OutsideValue> outside = new ArrayList<>();

        Answers(int size) {
            all = new ArrayList<>(Collections.nCopies(size, null));
        }

        void set(int index, Entry entry) throws IOException {
            found.set(index);
            if (entry.kind() == Kind.PUT) {
                all.set(index, entry.value());
            } else if (entry.kind() == Kind.PUT_OUTSIDE) {
                outsideIndexes.add(index);
                outside.add(values.of(entry));
            }
        }

        List<byte @Nullable []> complete() throws IOException {
            List<byte[]> read = values.readAll(outside, true);
            for (int i = 0; i < read.size(); i++) {
                all.set(outsideIndexes.get(i), read.get(i));
            }
            return all;
        }
    }
}
