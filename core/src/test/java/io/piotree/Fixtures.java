package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.read.PinnedView;
import io.piotree.io.Disk;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Root;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** Keys, values and stores for tests. */
final class Fixtures {
    static final String DATA = "piotree.data";
    static final String REDO_LOG = "piotree.redo-log";
    static final String FLUSH_LOG = "piotree.flush-log";

    /** Parameters so small that a few hundred writes make a deep tree, and flush and checkpoint all the time. */
    static final StoreOptions TINY = StoreOptions.defaults()
            .withDurability(Durability.DEFERRED)
            .withMemoryBudget(1 << 20)
            .withOpqSize(8 << 10)
            .withLogSize(64 << 10)
            .withLeafSize(256)
            .withInternalNodeSize(128)
            .withSperiod(3)
            .withBcnt(40)
            .withPioMax(4);

    /** The default tree in the least memory. */
    static final StoreOptions SMALL =
            StoreOptions.defaults().withDurability(Durability.DEFERRED).withMemoryBudget(1 << 20);

    static final SecretKey KEY = new SecretKeySpec(value(1, 32), "AES");

    private Fixtures() {}

    /** A store that flushes only when a writer needs room or the test steps it, so its I/O is the same every time. */
    static PioStore stepped(Disk disk, StoreOptions options) {
        return PioStore.open(disk, options.settings(null));
    }

    /** A follower that has caught up, and that goes on only when it is {@linkplain #stepUntilIdle stepped}. */
    static PioStore follower(SimulatedDisk disk, StoreOptions options) {
        return PioStore.follow(disk.forFollower(), options.settings(null));
    }

    /** Returns its argument. */
    static PioStore caughtUp(PioStore follower) {
        stepUntilIdle(follower);
        return follower;
    }

    static StoreOptions withKeyOf(PioStore store, StoreOptions options) {
        SecretKey key = store.engine().settings().key();
        return key == null ? options : options.withEncryptionKey(key);
    }

    static boolean step(PioStore store) {
        try {
            return store.engine().step();
        } catch (IOException e) {
            throw Failures.of(e);
        }
    }

    static void flushToLeaves(PioStore store) {
        Failures.run(store.engine(), store.engine()::checkpointIntoLeaves);
    }

    static void stepUntilIdle(PioStore store) {
        while (step(store)) {
            // As the background would.
        }
    }

    static long count(PioStore store, Counter counter) {
        return store.engine().count(counter);
    }

    /** The roots of the trees that have leaves, and the detached subtrees. */
    static List<Root> roots(PioStore store) {
        try (PinnedView view = Failures.call(store.engine(), store.engine().reads()::snapshot)) {
            return view.version().catalogue().roots();
        }
    }

    static int height(PioStore store) {
        return roots(store).stream().mapToInt(root -> root.level() + 1).max().orElse(0);
    }

    /** Sorts as the number does. */
    static byte[] key(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    static long number(byte[] key) {
        return ByteBuffer.wrap(key).getLong();
    }

    static byte[] value(long seed, int length) {
        byte[] value = new byte[length];
        new SplittableRandom(seed).nextBytes(value);
        return value;
    }

    /** All of one length have the same CRC32C, since each ends with its own. */
    static byte[] checksummed(long seed, int length) {
        byte[] value = value(seed, length);
        CRC32C crc = new CRC32C();
        crc.update(value, 0, length - Integer.BYTES);
        ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).putInt(length - Integer.BYTES, (int) crc.getValue());
        return value;
    }

    /** One that compresses to about a third. */
    static byte[] text(long seed, int length) {
        byte[] text = value(seed, length);
        for (int i = 0; i < length; i++) {
            text[i] = i % 16 < 10 ? (byte) ('a' + i % 16) : (byte) ('0' + (text[i] & 7));
        }
        return text;
    }

    /** Loads the keys from 0 up to {@code count}, each with {@code value(key, valueLength)}. */
    static PioTree load(PioTree tree, int count, int valueLength) {
        try (BulkLoader loader = tree.bulkLoader()) {
            for (int i = 0; i < count; i++) {
                loader.add(key(i), value(i, valueLength));
            }
            loader.commit();
        }
        return tree;
    }

    static NavigableMap<byte[], byte[]> emptyMap() {
        return new TreeMap<>(Arrays::compareUnsigned);
    }

    static NavigableMap<byte[], byte[]> contents(TreeView tree) {
        NavigableMap<byte[], byte[]> contents = emptyMap();
        try (Cursor cursor = tree.scan(KeyRange.all())) {
            while (cursor.next()) {
                byte[] key = cursor.key();
                if (!contents.isEmpty() && Arrays.compareUnsigned(key, contents.lastKey()) <= 0) {
                    throw new AssertionError("the scan is out of order at " + hex(key));
                }
                contents.put(key, cursor.value());
            }
        }
        return contents;
    }

    /** Checks that the cursor has exactly these entries left, and closes it. */
    static void assertYields(Cursor cursor, Iterator<Map.Entry<byte[], byte[]>> expected) {
        try (cursor) {
            while (expected.hasNext()) {
                assertNext(cursor, expected.next());
            }
            assertThat(cursor.next()).as("an entry too many").isFalse();
        }
    }

    static void assertNext(Cursor cursor, Map.Entry<byte[], byte[]> expected) {
        if (!cursor.next() || !Arrays.equals(cursor.key(), expected.getKey())) {
            throw new AssertionError("the cursor did not give key " + hex(expected.getKey()));
        }
        assertValue(cursor.value(), expected.getValue(), expected.getKey());
    }

    static void assertHolds(TreeView tree, NavigableMap<byte[], byte[]> expected) {
        assertYields(tree.scan(KeyRange.all()), expected.entrySet().iterator());
    }

    static void assertValue(byte[] actual, byte[] expected, byte[] key) {
        if (!Arrays.equals(actual, expected)) {
            throw new AssertionError("key " + hex(key) + " has " + hex(actual) + " instead of " + hex(expected));
        }
    }

    static String hex(byte[] bytes) {
        return bytes == null
                ? "nothing"
                : HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 24)) + " (" + bytes.length + " bytes)";
    }
}
