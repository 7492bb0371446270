package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.Contents.Change;
import io.piotree.engine.Gauges;
import io.piotree.engine.config.Settings;
import io.piotree.sim.SimulatedDisk;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** What a history is written in. It drives a store, and keeps track of what that has promised. */
final class Script {
    private final PioStore store;
    private final SimulatedDisk disk;
    private final Promises promises;
    private final Durability durability;
    private final SplittableRandom random;
    private final int writer;
    private final Deque<Map.Entry<Snapshot, Contents>> snapshots = new ArrayDeque<>();
    private boolean stepping;

    /** Null where writers share the store, since each would expire the others' entries. */
    private TestClock clock;

    Script(
            PioStore store,
            SimulatedDisk disk,
            Promises promises,
            Durability durability,
            SplittableRandom random,
            int writer) {
        this.writer = writer;
        this.store = store;
        this.disk = disk;
        this.promises = promises;
        this.durability = durability;
        this.random = random;
    }

    Script by(TestClock own) {
        clock = own;
        return this;
    }

    /** Tree 1's values compress. */
    Change toPut(int tree, int key, int valueLength) {
        long seed = random.nextLong();
        return new Change(
                tree,
                Fixtures.key(key),
                tree == 1 ? Fixtures.text(seed, valueLength) : Fixtures.value(seed, valueLength));
    }

    void put(int tree, int key, int valueLength) {
        batch(List.of(toPut(tree, key, valueLength)));
    }

    void putRange(int tree, int from, int to, int stride, int valueLength) {
        for (int key = from; key < to; key += stride) {
            put(tree, key, valueLength);
        }
    }

    void delete(int tree, int key) {
        batch(List.of(new Change(tree, Fixtures.key(key), null)));
    }

    void deleteEach(int tree, int from, int to) {
        batch(IntStream.range(from, to)
                .mapToObj(key -> new Change(tree, Fixtures.key(key), null))
                .toList());
    }

    /** A short range is deleted as a batch is, and a long one is queued as one. Both promise what a put does. */
    void deleteRange(int tree, int from, int to) {
        PioTree handle = store.tree(Contents.name(writer, tree));
        apply(
                deletesOf(tree, from, to),
                durability,
                () -> handle.deleteRange(KeyRange.between(Fixtures.key(from), Fixtures.key(to))));
    }

    void dropTree(int tree) {
        store.tree(Contents.name(writer, tree));
        apply(
                deletesOf(tree, 0, Integer.MAX_VALUE),
                Durability.SYNC,
                () -> store.dropTree(Contents.name(writer, tree)));
    }

    void renameTree(int from, int to) {
        handle(from);
        List<Change> changes = new ArrayList<>(deletesOf(to, 0, Integer.MAX_VALUE));
        changes.addAll(deletesOf(from, 0, Integer.MAX_VALUE));
        promises.current()
                .keys(from)
                .forEach(key ->
                        changes.add(new Change(to, key, promises.current().get(from, key))));
        apply(changes, Durability.SYNC, () -> store.renameTree(Contents.name(writer, from), Contents.name(writer, to)));
    }

    /** An operand that was applied twice, or not at all, shows in the list. */
    void append(int tree, int number, int length) {
        PioTree handle =
                store.tree(Contents.name(writer, tree), TreeOptions.defaults().withMerger(Merger.APPEND));
        Change operand = toPut(tree, number, length);
        byte[] list = Merger.APPEND.merge(promises.current().get(tree, operand.key()), operand.value());
        apply(
                List.of(new Change(tree, operand.key(), list)),
                durability,
                () -> handle.merge(operand.key(), operand.value()));
    }

    /** One batch that deletes a range, and then writes into it. */
    void refill(int tree, int from, int to) {
        PioTree handle = handle(tree);
        Change put = toPut(tree, from, 20);
        List<Change> changes = new ArrayList<>(deletesOf(tree, from, to));
        changes.add(put);
        WriteBatch batch = new WriteBatch()
                .deleteRange(handle, KeyRange.between(put.key(), Fixtures.key(to)))
                .put(handle, put.key(), put.value());
        apply(changes, durability, () -> store.write(batch));
    }

    /** It lasts until {@link #expire}. */
    void putForNow(int tree, int key, int valueLength) {
        PioTree handle = handle(tree);
        Change put = toPut(tree, key, valueLength);
        apply(List.of(put), durability, () -> handle.put(put.key(), put.value(), Duration.ofMillis(1)));
    }

    /** Each process's clock starts at 0 again, so only the stored time keeps these entries from coming back. */
    void expire() {
        checkpoint();
        List<Change> expiring = new ArrayList<>();
        long last = 0;
        for (int tree = 0; tree < Contents.TREES; tree++) {
            try (Cursor cursor = handle(tree).scan(KeyRange.all())) {
                while (cursor.next()) {
                    if (cursor.expiry().isPresent()) {
                        expiring.add(new Change(tree, cursor.key(), null));
                        last = Math.max(last, cursor.expiry().get().toEpochMilli());
                    }
                }
            }
        }
        // They would show the same.
        while (!snapshots.isEmpty()) {
            snapshots.removeFirst().getKey().close();
        }
        long then = last;
        apply(expiring, Durability.DEFERRED, () -> clock.set(then));
        expiring.forEach(gone -> assertThat(handle(gone.tree()).get(gone.key())).isNull());
        sync();
    }

    /** What a feed has shown must survive, with no sync of the caller's. */
    void follow() {
        if (store.engine().settings().changeRetention() > 0) {
            try (ChangeFeed feed = store.changes(0)) {
                new Replica(Merger.APPEND).follow(feed);
                promises.synced();
            } catch (ReaderExpiredException e) {
                // A simulation counts these when it has recovered.
            }
        }
    }

    private PioTree handle(int tree) {
        return store.tree(Contents.name(writer, tree));
    }

    void compact() {
        store.compact();
        promises.synced();
    }

    /** Moves a value from one tree to another, if there is one. */
    void move(int fromTree, int toTree, int number) {
        byte[] key = Fixtures.key(number);
        PioTree from = store.tree(Contents.name(writer, fromTree));
        PioTree to = store.tree(Contents.name(writer, toTree));
        try (Transaction transaction = store.begin()) {
            byte[] value = transaction.get(from, key);
            if (value != null) {
                transaction.delete(from, key);
                transaction.put(to, key, value);
                apply(
                        List.of(new Change(fromTree, key, null), new Change(toTree, key, value)),
                        durability,
                        transaction::commit);
            }
        }
    }

    void swap(int tree, int key, int valueLength) {
        Change put = toPut(tree, key, valueLength);
        PioTree handle = store.tree(Contents.name(writer, tree));
        byte[] old = handle.get(put.key());
        apply(
                List.of(put),
                durability,
                () -> assertThat(
                                old == null
                                        ? handle.putIfAbsent(put.key(), put.value()) == null
                                        : handle.compareAndSet(put.key(), old, put.value()))
                        .isTrue());
    }

    void batch(List<Change> changes) {
        WriteBatch batch = new WriteBatch();
        for (Change change : changes) {
            PioTree tree = store.tree(Contents.name(writer, change.tree()));
            if (change.value() == null) {
                batch.delete(tree, change.key());
            } else {
                batch.put(tree, change.key(), change.value());
            }
        }
        boolean pastTheLog = batch.sizeInBytes() > store.maxBatchBytes();
        apply(changes, pastTheLog ? Durability.SYNC : durability, () -> store.write(batch));
    }

    /** It has one key in its first part and its last, with a large value each time. */
    void batchInParts(int tree, int keys) {
        int twice = random.nextInt(keys);
        List<Change> changes = new ArrayList<>(List.of(toPut(tree, twice, 8200)));
        for (int i = 0; i < 5; i++) {
            changes.add(toPut((tree + i) % Contents.TREES, random.nextInt(keys), 2200));
            changes.add(new Change(tree, Fixtures.key(random.nextInt(keys)), null));
        }
        changes.add(toPut(tree, twice, 8300));
        batch(changes);
    }

    /** Too large for the log. It spans two trees, and has deletes, a large value and runs for leaves that exist. */
    void largeBatch(int tree, int keys, int bytes) {
        List<Change> changes = new ArrayList<>(List.of(toPut(tree, random.nextInt(keys), 9000)));
        for (int i = 0; i < 8; i++) {
            changes.add(toPut(tree, random.nextInt(keys), 5));
            changes.add(new Change(tree, Fixtures.key(random.nextInt(keys)), null));
        }
        for (int i = 0; i < bytes / 4000; i++) {
            changes.add(toPut((tree + 1) % Contents.TREES, 2 * i + 1, 4000));
        }
        batch(changes);
    }

    void bulkLoad(int tree, int count) {
        List<Change> entries = IntStream.range(0, count)
                .mapToObj(key -> toPut(tree, 2 * key, key == 7 ? 9000 : 24))
                .toList();
        apply(entries, Durability.SYNC, () -> {
            try (BulkLoader loader = store.tree(Contents.name(writer, tree)).bulkLoader()) {
                entries.forEach(entry -> loader.add(entry.key(), entry.value()));
                loader.commit();
            }
        });
    }

    /** Makes a tree that stays empty. That takes a flush end, and nothing of the OPQ. */
    void addTree() {
        store.tree("empty " + store.treeNames().size());
    }

    void sync() {
        store.sync();
        promises.synced();
    }

    void checkpoint() {
        store.checkpoint();
        promises.synced();
    }

    /** Does one flush or checkpoint that is due, as the background would. */
    void step() {
        stepping = true;
        try {
            Fixtures.step(store);
        } finally {
            stepping = false;
        }
    }

    void close() {
        store.close();
        promises.synced();
    }

    void takeSnapshot() {
        snapshots.addLast(Map.entry(store.snapshot(), promises.current()));
    }

    void checkGet(int tree, int number) {
        byte[] key = Fixtures.key(number);
        Fixtures.assertValue(
                store.tree(Contents.name(writer, tree)).get(key),
                promises.current().get(tree, key),
                key);
    }

    /** And closes them, or the collector would have them released at a moment that no seed decides. */
    void checkSnapshots() {
        while (!snapshots.isEmpty()) {
            Contents expected = snapshots.getFirst().getValue();
            try (Snapshot snapshot = snapshots.removeFirst().getKey()) {
                assertThat(Contents.of(snapshot, writer)).matches(expected::sameAs);
            }
        }
    }

    void fillDisk(int blocksLeft) {
        disk.setCapacity(disk.usedBytes() + 4096L * blocksLeft);
    }

    void freeDisk() {
        disk.setCapacity(Long.MAX_VALUE);
    }

    /** Writes as another thread would while a flush is doing I/O, if there is room to do so without waiting for it. */
    void writeDuringFlush(int keys) {
        Gauges gauges = store.engine().gauges();
        Settings settings = store.engine().settings();
        if (stepping
                && gauges.queueBytes() + 100 < settings.queueBytes()
                && gauges.logBytes() + 3 * 4096 < settings.logBytes() * 7L / 8
                && gauges.dataFileBytes() - gauges.usedDataBytes() > 512 << 10
                && store.treeNames().contains(Contents.name(writer, 0))) {
            stepping = false;
            put(0, random.nextInt(keys), 10);
            stepping = true;
        }
    }

    void randomAction(int keys, boolean diskFills) {
        int tree = random.nextInt(3) > 0 ? 0 : random.nextInt(Contents.TREES);
        int key = random.nextInt(keys);
        int roll = random.nextInt(200);
        if (roll < 4) {
            deleteRange(tree, key / 2, key / 2 + random.nextInt(2 * keys));
        } else if (roll < 5) {
            dropTree(tree);
        } else if (roll < 6) {
            compact();
        } else if (roll < 10) {
            move(tree, random.nextInt(Contents.TREES), key);
        } else if (roll < 14) {
            swap(tree, key, roll == 10 ? 9000 : 20);
        } else if (roll < 15) {
            largeBatch(tree, keys, 20_000);
        } else if (roll < 16) {
            batchInParts(tree, keys);
        } else if (roll < 17) {
            renameTree(tree, (tree + 1) % Contents.TREES);
        } else if (roll < 19) {
            refill(tree, key / 2, key / 2 + 1 + random.nextInt(keys));
        } else if (roll < 35) {
            append(tree, key % (roll < 30 ? 3 : keys), roll == 19 ? 3000 : random.nextInt(20));
        } else if (roll < 36) {
            follow();
        } else if (roll < 38 && clock != null && !diskFills) {
            expire();
        } else if (roll < 50 && clock != null) {
            putForNow(tree, key, roll == 49 ? 9000 : random.nextInt(40));
        } else if (roll < 90) {
            put(tree, key, random.nextInt(40));
        } else if (roll < 96) {
            // Few keys, so that some are replaced while still queued.
            put(tree, key % 4, random.nextBoolean() ? 8193 + random.nextInt(5000) : random.nextInt(4097));
        } else if (roll < 116) {
            delete(tree, key);
        } else if (roll < 119) {
            deleteEach(tree, key / 2, key / 2 + 1 + random.nextInt(keys));
        } else if (roll < 139) {
            batch(IntStream.range(0, 2 + random.nextInt(14))
                    .mapToObj(i -> toPut(random.nextInt(Contents.TREES), random.nextInt(keys), random.nextInt(40)))
                    .toList());
        } else if (roll < 184) {
            step();
        } else if (roll < 189) {
            sync();
        } else if (roll < 191) {
            checkpoint();
        } else if (roll < 194) {
            bulkLoad(random.nextInt(Contents.TREES), 1 + random.nextInt(keys / 2));
        } else if (roll < 196) {
            takeSnapshot();
        } else if (!snapshots.isEmpty()) {
            snapshots.removeFirst().getKey().close();
        } else if (diskFills && roll < 198) {
            checkpoint();
            fillDisk(random.nextInt(8));
        } else {
            freeDisk();
        }
    }

    private List<Change> deletesOf(int tree, int from, int to) {
        return promises.current().keys(tree).stream()
                .filter(key -> Fixtures.number(key) >= from && Fixtures.number(key) < to)
                .map(key -> new Change(tree, key, null))
                .toList();
    }

    private void apply(List<Change> changes, Durability promised, Runnable write) {
        Contents next = promises.current().with(changes);
        promises.attempted(next);
        try {
            write.run();
        } catch (DiskFullException e) {
            promises.refused(next);
            throw e;
        }
        promises.acknowledged(next, promised);
    }
}
