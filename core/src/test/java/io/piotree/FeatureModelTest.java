package io.piotree;

import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random histories of expiry, merges, ranges and renames, checked against a model and against the store's own feed. */
class FeatureModelTest {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final int KEYS = 600;

    /** Neither associative nor commutative, and its values stay short. */
    private static final Merger HASH = (value, operand) -> key(31L * Arrays.hashCode(value) + Arrays.hashCode(operand));

    /** Associative, but not commutative. */
    private static final Merger LAST_BYTES = Merger.associative((value, operand) -> {
        byte[] all = Merger.APPEND.merge(value, operand);
        return Arrays.copyOfRange(all, Math.max(0, all.length - 40), all.length);
    });

    private final TestClock clock = new TestClock();
    private final Map<String, Long> lives = new HashMap<>();
    private final Deque<Runnable> openReaders = new ArrayDeque<>();
    private SplittableRandom random;
    private SimulatedDisk disk;
    private StoreOptions options;
    private Merger merger;
    private PioStore store;
    private Replica model;
    private Replica follower;
    private long position;
    private long now;

    @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
    void everyReadAndTheFeedAgreeWithTheModel(@ForAll long seed) {
        random = new SplittableRandom(seed);
        disk = new SimulatedDisk(seed, 512, 512);
        merger = List.of(Merger.APPEND, HASH, LAST_BYTES).get(random.nextInt(3));
        options = (random.nextInt(3) == 0 ? Fixtures.SMALL : Fixtures.TINY.withLeafSize(256 << random.nextInt(4)))
                .withDurability(List.of(Durability.values()).get(random.nextInt(3)))
                .withClock(clock)
                .withChangeRetention(1L << 30);
        model = new Replica(merger);
        follower = new Replica(merger);
        lives.clear();
        position = 0;
        now = 0;
        clock.set(0);
        store = Fixtures.stepped(disk, options);
        for (int step = 0; step < 250; step++) {
            act(NAMES.get(random.nextInt(3) > 0 ? 0 : random.nextInt(NAMES.size())));
            if (openReaders.size() > 2) {
                openReaders.removeFirst().run();
            }
        }
        reopen(false);
        follow();
        store.close();
    }

    private void act(String name) {
        PioTree tree = tree(store, name);
        int roll = random.nextInt(100);
        if (roll < 30) {
            repeat(40, () -> write(name, model, new Direct(tree)));
        } else if (roll < 36) {
            byte[] hot = key(random.nextInt(3));
            repeat(700, () -> merge(name, hot, model, new Direct(tree)));
        } else if (roll < 44) {
            WriteBatch batch = new WriteBatch();
            repeat(roll == 36 ? 900 : 30, () -> {
                String other = NAMES.get(random.nextInt(NAMES.size()));
                write(other, model, new InBatch(batch, tree(store, other)));
            });
            store.write(batch);
        } else if (roll < 52) {
            transact(name, tree, roll < 46 ? 2500 : 20);
        } else if (roll < 60) {
            now += random.nextInt(60);
            clock.set(now);
            assertThat(store.statistics().ownTime()).contains(Instant.ofEpochMilli(now));
            clock.set(now - random.nextInt(2) * 1000L);
        } else if (roll < 72) {
            repeat(4, () -> Fixtures.step(store));
        } else if (roll < 82) {
            check(tree, model, name);
        } else if (roll < 86) {
            follow();
        } else if (roll < 89) {
            takeSnapshot(name);
        } else {
            restructure(name, tree, roll - 89);
        }
    }

    private void restructure(String name, PioTree tree, int roll) {
        switch (roll) {
            case 0, 1 -> lives.put(name, roll * random.nextLong(1, 200));
            case 2 -> {
                String to = NAMES.get((NAMES.indexOf(name) + 1) % NAMES.size());
                store.renameTree(name, to);
                model.rename(name, to);
                lives.put(to, lives.getOrDefault(name, 0L));
            }
            case 3 -> {
                store.dropTree(name);
                model.drop(name);
            }
            case 4 -> load(name, tree);
            case 5 -> store.compact();
            case 6 -> store.checkpoint();
            case 7 -> backUp();
            default -> reopen(roll == 8);
        }
    }

    private PioTree tree(PioStore in, String name) {
        TreeOptions merging = TreeOptions.defaults().withMerger(merger);
        long life = lives.getOrDefault(name, 0L);
        return in.tree(name, life == 0 ? merging : merging.withTimeToLive(Duration.ofMillis(life)));
    }

    private void write(String name, Replica replica, Writer writer) {
        byte[] key = key(random.nextInt(KEYS));
        int roll = random.nextInt(200);
        if (roll < 80) {
            byte[] value = value();
            long life = life(name);
            writer.put(key, value, life);
            replica.tree(name).put(key, new Replica.Held(value, expiry(name, life)));
        } else if (roll < 180) {
            merge(name, key, replica, writer);
        } else if (roll < 198) {
            writer.delete(key);
            replica.tree(name).remove(key);
        } else {
            KeyRange range =
                    KeyRange.between(key, key(Fixtures.number(key) + random.nextInt(roll == 198 ? 10 : KEYS / 2)));
            writer.deleteRange(range);
            replica.deleteRange(name, range);
        }
    }

    private void merge(String name, byte[] key, Replica replica, Writer writer) {
        byte[] operand = random.nextInt(5) == 0 ? value() : Fixtures.value(random.nextLong(), 3);
        long life = life(name);
        writer.merge(key, operand, life);
        replica.merge(name, key, operand, now, expiry(name, life));
    }

    private byte[] value() {
        int roll = random.nextInt(1500);
        return Fixtures.value(
                random.nextLong(), roll == 0 ? 70_000 : roll < 6 ? 8150 + random.nextInt(100) : random.nextInt(50));
    }

    /** 0 for the tree's. Nothing in the last tree has one of its own. */
    private long life(String name) {
        return random.nextInt(4) == 0 && !name.equals("c") ? random.nextLong(1, 300) : 0;
    }

    private long expiry(String name, long life) {
        long millis = life > 0 ? life : lives.getOrDefault(name, 0L);
        return millis == 0 ? Replica.NEVER : now + millis;
    }

    private void transact(String name, PioTree tree, int most) {
        Replica own = model.copy();
        try (Transaction transaction = store.begin()) {
            repeat(most, () -> write(name, own, new InTransaction(transaction, tree)));
            NavigableMap<byte[], byte[]> live = own.live(name, now);
            List<byte[]> keys = someKeys();
            keys.forEach(key -> Fixtures.assertValue(transaction.get(tree, key), live.get(key), key));
            assertThat(transaction.getAll(tree, keys))
                    .containsExactlyElementsOf(keys.stream().map(live::get).toList());
            Fixtures.assertYields(
                    transaction.scan(tree, KeyRange.all()), live.entrySet().iterator());
            Fixtures.assertYields(
                    transaction.scanDescending(tree, KeyRange.all()),
                    live.descendingMap().entrySet().iterator());
            if (random.nextInt(4) > 0) {
                transaction.commit();
                model = own;
            }
        }
    }

    private void load(String name, PioTree tree) {
        try (BulkLoader loader = tree.bulkLoader()) {
            for (int i = random.nextInt(KEYS); i < KEYS; i += 2) {
                byte[] value = value();
                long life = life(name);
                if (life == 0) {
                    loader.add(key(i), value);
                } else {
                    loader.add(key(i), value, Duration.ofMillis(life));
                }
                model.tree(name).put(key(i), new Replica.Held(value, expiry(name, life)));
            }
            loader.commit();
        }
    }

    private void check(TreeView tree, Replica expected, String name) {
        NavigableMap<byte[], byte[]> live = expected.live(name, now);
        Fixtures.assertHolds(tree, live);
        Fixtures.assertYields(
                tree.scanDescending(KeyRange.all()),
                live.descendingMap().entrySet().iterator());
        List<byte[]> keys = someKeys();
        keys.forEach(key -> Fixtures.assertValue(tree.get(key), live.get(key), key));
        assertThat(tree.getAll(keys))
                .containsExactlyElementsOf(keys.stream().map(live::get).toList());
        try (Cursor cursor = tree.scan(KeyRange.all())) {
            while (cursor.next()) {
                assertThat(cursor.expiry().map(Instant::toEpochMilli).orElse(Replica.NEVER))
                        .isEqualTo(expected.tree(name).get(cursor.key()).expiry());
            }
        }
        byte[] low = key(random.nextInt(KEYS));
        byte[] high = key(Fixtures.number(low) + 10);
        assertThat(tree.approximateSize(KeyRange.between(low, high)))
                .isEqualTo(live.subMap(low, high).values().stream()
                        .mapToLong(value -> Long.BYTES + value.length)
                        .sum());
        assertThat(tree.asMap(Codecs.BYTES, Codecs.BYTES)).hasSize(live.size());
    }

    private List<byte[]> someKeys() {
        return IntStream.range(0, 40)
                .mapToObj(i -> key(i < 3 ? i : random.nextInt(KEYS)))
                .toList();
    }

    private void takeSnapshot(String name) {
        Snapshot snapshot = store.snapshot();
        Replica then = model.copy();
        long from = snapshot.position();
        openReaders.addLast(() -> {
            try (snapshot;
                    ChangeFeed feed = store.changes(from)) {
                check(snapshot.tree(name), then, name);
                then.follow(feed);
                assertSame(then);
            }
        });
    }

    private void follow() {
        try (ChangeFeed feed = store.changes(position)) {
            follower.follow(feed);
            position = feed.position();
        }
        assertSame(follower);
    }

    private void assertSame(Replica other) {
        for (String name : NAMES) {
            NavigableMap<byte[], byte[]> expected = model.live(name, now);
            NavigableMap<byte[], byte[]> found = other.live(name, now);
            Stream.concat(expected.keySet().stream(), found.keySet().stream())
                    .forEach(key -> Fixtures.assertValue(found.get(key), expected.get(key), key));
        }
    }

    private void backUp() {
        SimulatedDisk target = new SimulatedDisk();
        store.backup(target);
        try (PioStore copy = Fixtures.stepped(target.afterWorstPowerLoss(), Fixtures.SMALL)) {
            copy.verify();
            NAMES.forEach(name -> check(tree(copy, name), model, name));
        }
    }

    /** After a kill, a store that has neither the clock nor the merger moves the operands into its leaves. */
    private void reopen(boolean kill) {
        store.verify();
        while (!openReaders.isEmpty()) {
            openReaders.removeFirst().run();
        }
        if (kill) {
            store.sync();
            disk = disk.afterKill();
            Fixtures.stepped(disk, Fixtures.TINY).close();
            clock.set(now);
        } else {
            store.close();
        }
        store = Fixtures.stepped(disk, options);
        store.verify();
        NAMES.forEach(name -> check(tree(store, name), model, name));
    }

    private void repeat(int most, Runnable action) {
        for (int left = 1 + random.nextInt(most); left > 0; left--) {
            action.run();
        }
    }

    /** A life is in milliseconds, or 0 for the tree's. */
    private interface Writer {
        void put(byte[] key, byte[] value, long life);

        void merge(byte[] key, byte[] operand, long life);

        void delete(byte[] key);

        void deleteRange(KeyRange range);
    }

    private record Direct(PioTree tree) implements Writer {
        @Override
        public void put(byte[] key, byte[] value, long life) {
            if (life == 0) {
                tree.put(key, value);
            } else {
                tree.put(key, value, Duration.ofMillis(life));
            }
        }

        @Override
        public void merge(byte[] key, byte[] operand, long life) {
            if (life == 0) {
                tree.merge(key, operand);
            } else {
                tree.merge(key, operand, Duration.ofMillis(life));
            }
        }

        @Override
        public void delete(byte[] key) {
            tree.delete(key);
        }

        @Override
        public void deleteRange(KeyRange range) {
            tree.deleteRange(range);
        }
    }

    private record InBatch(WriteBatch batch, PioTree tree) implements Writer {
        @Override
        public void put(byte[] key, byte[] value, long life) {
            if (life == 0) {
                batch.put(tree, key, value);
            } else {
                batch.put(tree, key, value, Duration.ofMillis(life));
            }
        }

        @Override
        public void merge(byte[] key, byte[] operand, long life) {
            if (life == 0) {
                batch.merge(tree, key, operand);
            } else {
                batch.merge(tree, key, operand, Duration.ofMillis(life));
            }
        }

        @Override
        public void delete(byte[] key) {
            batch.delete(tree, key);
        }

        @Override
        public void deleteRange(KeyRange range) {
            batch.deleteRange(tree, range);
        }
    }

    private record InTransaction(Transaction transaction, PioTree tree) implements Writer {
        @Override
        public void put(byte[] key, byte[] value, long life) {
            if (life == 0) {
                transaction.put(tree, key, value);
            } else {
                transaction.put(tree, key, value, Duration.ofMillis(life));
            }
        }

        @Override
        public void merge(byte[] key, byte[] operand, long life) {
            if (life == 0) {
                transaction.merge(tree, key, operand);
            } else {
                transaction.merge(tree, key, operand, Duration.ofMillis(life));
            }
        }

        @Override
        public void delete(byte[] key) {
            transaction.delete(tree, key);
        }

        @Override
        public void deleteRange(KeyRange range) {
            transaction.deleteRange(tree, range);
        }
    }
}
