package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class EncryptionTest {
    private static final String KEY_FILE = "piotree.key";
    private static final SecretKey OTHER = new SecretKeySpec(value(2, 16), "AES");
    /** Compression would hide a leak. */
    private static final StoreOptions PLAIN =
            Fixtures.SMALL.withCompression(false).withOpqSize(16 << 10).withLeafSize(4096);

    private static final StoreOptions ENCRYPTED = PLAIN.withEncryptionKey(Fixtures.KEY);
    private static final List<String> SECRETS = List.of("secret tree", "secret key", "secret value");

    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void noFileEverShowsAKeyAValueOrATreesName() {
        assertThat(leaksOf(ENCRYPTED)).isEmpty();
        assertThat(leaksOf(PLAIN))
                .contains(
                        "piotree.data has secret key",
                        "piotree.data has secret value",
                        "piotree.redo-log has secret value",
                        "piotree.flush-log has secret tree",
                        "piotree.checkpoint-a has secret tree");
    }

    /** It writes in every way that there is, and looks at the files before each sync of the data. */
    private static Set<String> leaksOf(StoreOptions options) {
        SimulatedDisk disk = new SimulatedDisk();
        SimulatedDisk backup = new SimulatedDisk();
        Set<String> leaks = new TreeSet<>();
        disk.observe(io -> {
            if (io.type() == Io.Type.SYNC && io.file().equals(Fixtures.DATA)) {
                addLeaks(disk, leaks);
            }
            return Fault.NONE;
        });
        SplittableRandom random = new SplittableRandom(1);
        try (PioStore store = Fixtures.stepped(disk, options.withChangeRetention(1 << 20))) {
            PioTree tree = store.tree(SECRETS.get(0));
            List<Map.Entry<Snapshot, NavigableMap<byte[], byte[]>>> snapshots = new ArrayList<>();
            for (int i = 0; i < 6000; i++) {
                tree.put(
                        secret(1, random.nextInt(3000), 20),
                        secret(2, i, i % 2000 == 1 ? 150_000 : i % 500 == 0 ? 9000 : 30));
                if (i % 1000 == 999) {
                    snapshots.add(Map.entry(store.snapshot(), Fixtures.contents(tree)));
                }
            }
            for (Map.Entry<Snapshot, NavigableMap<byte[], byte[]>> taken : snapshots) {
                try (Snapshot snapshot = taken.getKey()) {
                    Fixtures.assertHolds(snapshot.tree(tree.name()), taken.getValue());
                }
            }
            try (Transaction large = store.begin()) {
                for (int i = 0; i < 3000; i++) {
                    var unused = large.get(tree, secret(1, i, 60));
                    large.put(tree, secret(1, i, 20), secret(2, i, 100));
                }
                addLeaks(disk, leaks);
                large.commit();
            }
            store.backup(backup);
            store.verify();
            for (Counter counter :
                    List.of(Counter.PACKED_APPENDS, Counter.BUFFERED_RUNS, Counter.SWAPS, Counter.SPILLS)) {
                assertThat(Fixtures.count(store, counter)).as(counter.name()).isPositive();
            }
            try (PioStore copy = Fixtures.stepped(backup, options)) {
                Fixtures.assertHolds(copy.tree(tree.name()), Fixtures.contents(tree));
            }
        }
        addLeaks(disk, leaks);
        addLeaks(backup, leaks);
        return leaks;
    }

    private static byte[] secret(int kind, int number, int length) {
        return Arrays.copyOf((SECRETS.get(kind) + number).getBytes(UTF_8), length);
    }

    private static void addLeaks(SimulatedDisk disk, Set<String> leaks) {
        for (String file : disk.list()) {
            String text = new String(disk.contents(file), ISO_8859_1);
            SECRETS.stream().filter(text::contains).forEach(secret -> leaks.add(file + " has " + secret));
        }
    }

    @Test
    void aKeyThatDoesNotSuitIsRefusedAndChangesNothing() {
        SimulatedDisk encrypted = killed(ENCRYPTED);
        assertRefused(encrypted, PLAIN.withEncryptionKey(OTHER), "another key");
        assertRefused(encrypted, PLAIN, "no key was given");
        assertRefused(killed(PLAIN), ENCRYPTED, "is not encrypted");
        assertOpens(encrypted, Fixtures.KEY);
    }

    private static void assertRefused(SimulatedDisk disk, StoreOptions options, String why) {
        Map<String, ByteBuffer> before = files(disk);
        assertThatThrownBy(() -> Fixtures.stepped(disk, options))
                .isInstanceOf(WrongKeyException.class)
                .hasMessageContaining(why);
        assertThat(files(disk)).isEqualTo(before);
        assertThat(disk.openFiles()).isZero();
    }

    @Test
    void damageToTheKeyFileIsNotTakenForAWrongKey() {
        SimulatedDisk original = killed(ENCRYPTED);
        for (int at = 0; at < 65; at += 4) {
            SimulatedDisk damaged = original.afterKill();
            flip(damaged, KEY_FILE, at % 8 * 1024 + at, 1);
            try (PioStore store = Fixtures.stepped(damaged, ENCRYPTED)) {
                assertThatThrownBy(store::verify)
                        .isInstanceOf(CorruptionException.class)
                        .hasMessageContaining(KEY_FILE);
                store.changeEncryptionKey(Fixtures.KEY);
                store.verify();
            }
            flip(damaged, KEY_FILE, at, 1);
            flip(damaged, KEY_FILE, 4096 + at, 1);
            assertThatThrownBy(() -> Fixtures.stepped(damaged, ENCRYPTED)).isInstanceOf(CorruptionException.class);
        }
        for (byte[] instead : Arrays.asList(killed(ENCRYPTED).contents(KEY_FILE), new byte[8192], new byte[0], null)) {
            original.replace(KEY_FILE, instead);
            assertThatThrownBy(() -> Fixtures.stepped(original, ENCRYPTED)).isInstanceOf(CorruptionException.class);
        }
    }

    @Test
    void aChangeOfKeyTouchesOneFileAndACrashInItLeavesOneOfTheKeys() {
        List<SimulatedDisk> crashes = new ArrayList<>();
        PioStore store = filled(disk, ENCRYPTED);
        Map<String, ByteBuffer> before = files(disk);
        disk.observe(io -> {
            crashes.addAll(List.of(disk.afterKill(), disk.afterWorstPowerLoss()));
            IntStream.range(0, 8).forEach(i -> crashes.add(disk.afterPowerLoss()));
            return Fault.NONE;
        });
        store.changeEncryptionKey(OTHER);
        disk.observe(io -> Fault.NONE);

        assertThat(files(disk).entrySet())
                .filteredOn(file -> !file.getValue().equals(before.get(file.getKey())))
                .extracting(Map.Entry::getKey)
                .containsExactly(KEY_FILE);
        assertRefused(disk.afterWorstPowerLoss(), ENCRYPTED, "another key");
        assertOpens(disk.afterWorstPowerLoss(), OTHER);
        assertThat(crashes).hasSizeGreaterThan(30);
        for (SimulatedDisk crash : crashes) {
            try {
                assertOpens(crash, Fixtures.KEY);
            } catch (WrongKeyException e) {
                assertOpens(crash, OTHER);
            }
        }
        SimulatedDisk backup = new SimulatedDisk();
        store.backup(backup);
        assertOpens(backup, OTHER);
        store.close();
    }

    /** A multiple of the checksum's polynomial, added to the ciphertext, leaves the plaintext's checksum as it was. */
    @Test
    void aChangeThatNoChecksumSeesIsFound() {
        assertThat(wrongAnswersAfterTampering(ENCRYPTED)).isZero();
        assertThat(wrongAnswersAfterTampering(PLAIN)).isPositive();
    }

    @Test
    void soIsOneInTheLog() {
        assertThat(wrongAnswersAfterTamperingWithTheLog(ENCRYPTED)).isZero();
        assertThat(wrongAnswersAfterTamperingWithTheLog(PLAIN)).isPositive();
    }

    private static int wrongAnswersAfterTampering(StoreOptions options) {
        SimulatedDisk original = new SimulatedDisk();
        NavigableMap<byte[], byte[]> expected;
        long used;
        try (PioStore store = filled(original, options)) {
            store.checkpoint();
            expected = Fixtures.contents(store.tree("tree"));
            used = store.statistics().usedDataBytes();
        }
        return wrongAnswers(original, options, expected, Fixtures.DATA, 4096, used + 16_384);
    }

    private static int wrongAnswersAfterTamperingWithTheLog(StoreOptions options) {
        SimulatedDisk original = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(original, options.withDurability(Durability.SYNC))) {
            PioTree tree = store.tree("tree");
            // The last shows that the others were synced.
            IntStream.range(0, 4).forEach(i -> tree.put(key(i), value(i, 3000)));
            return wrongAnswers(original.afterKill(), options, Fixtures.contents(tree), Fixtures.REDO_LOG, 0, 3 * 4096);
        }
    }

    private static int wrongAnswers(
            SimulatedDisk original,
            StoreOptions options,
            NavigableMap<byte[], byte[]> expected,
            String file,
            long from,
            long to) {
        int wrong = 0;
        for (long at = from; at < to; at += 251) {
            SimulatedDisk tampered = original.afterKill();
            flip(tampered, file, at, 0x1_05ec_76f1L);
            try (PioStore store = Fixtures.stepped(tampered.readOnly(), options)) {
                Fixtures.assertHolds(store.tree("tree"), expected);
            } catch (CorruptionException found) {
                // As it should be, unless nothing reads those bytes.
            } catch (AssertionError | RuntimeException e) {
                wrong++;
            }
        }
        return wrong;
    }

    @Test
    void whatIsNoAesKeyIsRefusedAtOnce() {
        for (SecretKey bad :
                List.of(new SecretKeySpec(new byte[20], "AES"), new SecretKeySpec(new byte[32], "HmacSHA256"))) {
            assertThatThrownBy(() -> PLAIN.withEncryptionKey(bad))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("16, 24 or 32");
            try (PioStore store = Fixtures.stepped(disk, ENCRYPTED)) {
                assertThatThrownBy(() -> store.changeEncryptionKey(bad)).isInstanceOf(IllegalArgumentException.class);
            }
        }
        try (PioStore store = Fixtures.stepped(new SimulatedDisk(), PLAIN)) {
            assertThatThrownBy(() -> store.changeEncryptionKey(OTHER)).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void valuesAroundTheEdgesOfTheirPiecesComeBack() {
        int[] lengths = {4064, 4065, 8193, 12_256, 12_257, 65_503, 65_504, 65_505, 65_536, 131_008, 131_009, 1 << 20};
        try (PioStore store = Fixtures.stepped(disk, ENCRYPTED.withCompression(true))) {
            for (int length : lengths) {
                store.tree("tree").put(key(length), value(length, length));
                store.tree("tree").put(key(-length), Fixtures.text(length, length));
            }
        }
        try (PioStore store = Fixtures.stepped(disk, ENCRYPTED)) {
            store.verify();
            for (int length : lengths) {
                assertThat(store.tree("tree").get(key(length))).isEqualTo(value(length, length));
                assertThat(store.tree("tree").get(key(-length))).isEqualTo(Fixtures.text(length, length));
            }
        }
    }

    /** With a base, runs, an outside value and a log. */
    private static PioStore filled(SimulatedDisk disk, StoreOptions options) {
        PioStore store = Fixtures.stepped(disk, options);
        PioTree tree = store.tree("tree");
        for (int i = 0; i < 100; i++) {
            tree.put(key(i * 37 % 100), value(i, i == 50 ? 9000 : 60));
            if (i == 70 || i == 80) {
                store.checkpoint();
            }
        }
        store.sync();
        return store;
    }

    private static SimulatedDisk killed(StoreOptions options) {
        SimulatedDisk disk = new SimulatedDisk();
        PioStore store = filled(disk, options);
        try (store) {
            return disk.afterKill();
        }
    }

    private static void assertOpens(SimulatedDisk disk, SecretKey key) {
        try (PioStore store = Fixtures.stepped(disk, PLAIN.withEncryptionKey(key))) {
            store.verify();
            assertThat(Fixtures.contents(store.tree("tree"))).hasSize(100);
        }
    }

    private static Map<String, ByteBuffer> files(SimulatedDisk disk) {
        return disk.list().stream()
                .collect(Collectors.toMap(name -> name, name -> ByteBuffer.wrap(disk.contents(name))));
    }

    private static void flip(SimulatedDisk disk, String file, long at, long bits) {
        long old = ByteBuffer.wrap(disk.contents(file))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong((int) at);
        disk.overwrite(
                file,
                at,
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(old ^ bits)
                        .array());
    }
}
