package io.piotree;

import static io.piotree.Fixtures.checksummed;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.engine.backup.Sizes;
import io.piotree.sim.Fault;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a generation keeps of its store, and what its directory may and may not be. */
class BackupsTest {
    private static final SecretKey OTHER_KEY = new SecretKeySpec(value(2, 16), "AES");

    private final SimulatedDisk disk = new SimulatedDisk();
    private final Generations generations = new Generations(Generations.TINY);

    @TempDir
    Path directory;

    @Test
    void aCopyOfTheFilesRestoresEachGenerationAndIsNotChangedByThat() throws IOException {
        Backups backups = Backups.in(directory.resolve("backups"));
        List<Backups.Generation> added = new ArrayList<>();
        try (PioStore store = PioStore.open(directory.resolve("store"), Fixtures.SMALL)) {
            added.add(backups.add(store));
            store.tree("t").put(key(1), key(1));
        }
        try (PioStore store = PioStore.open(directory.resolve("store"), Fixtures.SMALL.withReadOnly(true))) {
            added.add(backups.add(store));
        }
        Path copy = Files.createDirectory(directory.resolve("copy"));
        for (Path file : RealFiles.list(directory.resolve("backups"))) {
            if (Files.size(file) > 0) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        Map<String, String> before = RealFiles.fingerprint(copy);
        assertThat(Backups.in(copy).generations()).isEqualTo(added);
        for (int number = 1; number <= 2; number++) {
            Backups.in(copy).verify(number);
            Backups.in(copy).restore(number, directory.resolve("restored " + number));
            try (PioStore store = PioStore.open(directory.resolve("restored " + number))) {
                assertThat(store.treeNames()).hasSize(number - 1);
            }
        }
        assertThat(RealFiles.fingerprint(copy)).isEqualTo(before);
    }

    @Test
    void aFollowerBuildsOnItsWritersGenerations() {
        try (PioStore store = PioStore.open(directory, Fixtures.SMALL)) {
            Fixtures.load(store.tree("t"), 2000, 50);
            generations.add(store);
            store.tree("t").put(key(7), key(7));
            store.sync();
            try (PioStore follower = PioStore.follow(directory, Fixtures.SMALL)) {
                Backups.Generation added = generations.add(follower);
                assertThat(added.addedBytes()).isLessThan(added.bytes() / 20);
            }
            generations.assertRestores(2, Generations.listingOf(store));
        }
    }

    @Test
    void aDirectoryThatIsSomethingElseIsRefusedAndLeftAlone() throws IOException {
        Path other = Files.createDirectory(directory.resolve("other"));
        Files.writeString(other.resolve("notes.txt"), "mine");
        Path own = directory.resolve("store");
        Path absent = directory.resolve("absent");
        try (PioStore store = PioStore.open(own, Fixtures.SMALL)) {
            for (Path path : List.of(other, own)) {
                Map<String, String> before = RealFiles.fingerprint(path);
                Backups backups = Backups.in(path);
                for (Runnable call :
                        List.<Runnable>of(() -> backups.add(store), () -> backups.prune(1), backups::numbers)) {
                    assertThatThrownBy(call::run)
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasMessageContaining(path.equals(own) ? "is a store" : "such as notes.txt");
                }
                assertThat(RealFiles.fingerprint(path)).isEqualTo(before);
            }
            assertThatThrownBy(() -> Backups.in(absent).prune(1)).hasMessageEndingWith("does not exist");

            Path path = directory.resolve("backups");
            Backups backups = Backups.in(path);
            backups.add(store);
            assertThatThrownBy(() -> backups.prune(0)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> backups.restore(2, absent))
                    .hasMessageEndingWith("no generation 2: its latest is 1");
            assertThatThrownBy(() -> backups.restore(1, other)).hasMessageStartingWith("a restore needs an empty");
            assertThatThrownBy(() -> PioStore.open(path)).hasMessageContaining("is not a piotree store");
            assertThat(absent).doesNotExist();
        }
    }

    @Test
    void filesThatOthersPutAmongTheGenerationsStay() {
        List<String> foreign =
                List.of("README", "1.pack", ".0123456789abcdef.pack.Xq3", "old.generation", "a.unfinished");
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            generations.add(store);
            foreign.forEach(name -> generations.disk().replace(name, key(1)));
            generations.add(store);
        }
        assertThat(generations.backups().prune(1)).containsExactly(1L);
        assertThat(generations.disk().list()).containsAll(foreign);
    }

    @Test
    void whileOneIsAddedOthersCanReadButNotAddOrPrune() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            Fixtures.load(store.tree("t"), 100, 50);
            generations.add(store);
            store.tree("t").put(key(1), key(1));
            List<Throwable> refusals = new ArrayList<>();
            generations.disk().observe(io -> {
                if (io.file().endsWith(".unfinished")) {
                    generations.disk().observe(later -> Fault.NONE);
                    refusals.add(catchThrowable(() -> generations.add(store)));
                    refusals.add(catchThrowable(() -> generations.backups().prune(1)));
                    assertThat(generations.restored(1)).hasSize(101);
                }
                return Fault.NONE;
            });
            generations.add(store);
            assertThat(refusals).hasSize(2).hasOnlyElementsOfType(StoreLockedException.class);
        }
    }

    @Test
    void aGenerationThatIsPrunedUnderItsReaderIsNotCalledDamaged() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            Fixtures.load(store.tree("t"), 100, 50);
            generations.add(store);
            store.dropTree("t");
            generations.add(store);
        }
        Generations listed = generations.on(generations.disk().afterKill());
        for (Generations each : List.of(generations, listed)) {
            each.disk().observe(io -> {
                each.disk().observe(later -> Fault.NONE);
                each.backups().prune(1);
                return Fault.NONE;
            });
        }
        assertThatThrownBy(() -> generations.backups().verify(1))
                .hasMessage("generation 1 was pruned while it was being read");
        assertThat(listed.backups().generations()).last().extracting("number").isEqualTo(2L);
    }

    @Test
    void aRestoredStoreHasTheTimeTheFeedAndTheTuningOfAPlainBackup() throws IOException {
        TestClock clock = new TestClock();
        StoreOptions options = Fixtures.SMALL.withTuning(0.5, 1_000_000, 100);
        try (PioStore store = stepped(disk, options.withClock(clock).withChangeRetention(1 << 20))) {
            store.tree("t").put(key(1), key(1), Duration.ofMillis(10));
            store.tree("t").put(key(2), key(2), Duration.ofMillis(30));
            store.checkpoint();
            generations.add(store);
            clock.set(20);
            generations.add(store);
            SimulatedDisk plain = new SimulatedDisk();
            store.backup(plain);
            SimulatedDisk restored = generations.restore(2, new SimulatedDisk());
            byte[] tuning = Arrays.copyOfRange(plain.contents(Fixtures.DATA), 24, 48);
            assertThat(Arrays.copyOfRange(restored.contents(Fixtures.DATA), 24, 48))
                    .isEqualTo(tuning)
                    .isNotEqualTo(new byte[24]);
            try (PioStore copy = stepped(restored, Fixtures.SMALL);
                    Snapshot source = store.snapshot()) {
                assertThat(Fixtures.contents(copy.tree("t")).keySet()).containsExactly(key(2));
                assertThat(copy.statistics().ownTime()).contains(clock.instant());
                assertThat(copy.engine()
                                .reads()
                                .snapshot()
                                .version()
                                .catalogue()
                                .feed()
                                .retention())
                        .isEqualTo(1 << 20);
                long position = source.position();
                assertThat(copy.snapshot().position()).isBetween(1L, position);
                assertThatThrownBy(() -> copy.changes(0)).isInstanceOf(ReaderExpiredException.class);
            }
        }
    }

    @Test
    void theLongestKeysAndManyTreesComeBack() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withMemoryBudget(8 << 20))) {
            IntStream.range(0, 300).forEach(i -> store.tree("tree " + i).put(new byte[0], key(i)));
            PioTree tree = store.tree("n".repeat(255));
            for (int i = 0; i < 6; i++) {
                byte[] key = new byte[64 << 10];
                key[key.length - 1] = (byte) i;
                tree.put(key, value(i, i * 100_000));
                generations.assertRestores(generations.add(store).number(), Generations.listingOf(store));
            }
        }
    }

    @Test
    void anotherStoreWhoseLeavesLookTheSameIsNotTakenForTheFirst() {
        for (int number = 1; number <= 2; number++) {
            try (PioStore store = stepped(new SimulatedDisk(), Fixtures.SMALL)) {
                store.tree("t").put(key(1), checksummed(number, 100));
                Fixtures.flushToLeaves(store);
                generations.add(store);
                generations.assertRestores(number, Generations.listingOf(store));
            }
        }
    }

    @Test
    void aQueuedValueInThePlaceAndWithTheChecksumOfAnEarlierOneIsCopied() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            for (int number = 1; number <= 4; number++) {
                store.tree("t").put(key(1), checksummed(number, 100_000));
                generations.add(store);
                generations.assertRestores(number, Generations.listingOf(store));
                store.tree("t").delete(key(1));
                store.checkpoint();
            }
        }
    }

    @Test
    void soIsOneInALeafThatHasComeBackToItsPlace() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            for (int number = 1; number <= 8; number++) {
                for (int i = 0; i < 2; i++) {
                    store.tree("t").put(key(1), checksummed(2L * number + i, number <= 4 ? 20_000 : 100));
                    store.compact();
                }
                generations.add(store);
                generations.assertRestores(number, Generations.listingOf(store));
            }
        }
    }

    @Test
    void soIsOneThatIsAppendedToALeafOfAVolumeThatWasRolledBack() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            store.tree("t").put(key(1), key(1));
        }
        for (int number = 1; number <= 2; number++) {
            try (PioStore store = stepped(disk.afterKill(), Fixtures.SMALL)) {
                store.tree("t").put(key(1), checksummed(number, 100));
                store.checkpoint();
                assertThat(Fixtures.count(store, Counter.SHRINKS)).isZero();
                generations.add(store);
                generations.assertRestores(number, Generations.listingOf(store));
            }
        }
    }

    @Test
    void soIsOneBeneathAMergeThatRepeatsTheLast() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(Merger.APPEND));
            for (int number = 1; number <= 3; number++) {
                tree.put(key(1), key(number));
                tree.merge(key(1), key(1));
                generations.add(store);
                generations.assertRestores(number, Generations.listingOf(store));
            }
        }
    }

    @Test
    void soIsARangeDeleteThatIsStillQueued() {
        Generations wide = new Generations(Sizes.USUAL);
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 1000, 1);
            for (int number = 1; number <= 3; number++) {
                wide.add(store);
                wide.assertRestores(number, Generations.listingOf(store));
                tree.deleteRange(KeyRange.from(key(1000 - 200L * number)));
            }
            assertThat(Fixtures.count(store, Counter.RANGE_CUTS)).isZero();
        }
    }

    @Test
    void soIsAnEntryThatTheLastGenerationsClockHadWronglyExpired() {
        TestClock ahead = new TestClock();
        ahead.set(5000);
        try (PioStore writer = stepped(disk, Fixtures.SMALL.withClock(new TestClock()))) {
            writer.tree("stored").put(key(1), value(1, 5), Duration.ofSeconds(1));
            writer.checkpoint();
            writer.tree("queued").put(key(1), value(1, 5), Duration.ofSeconds(1));
            writer.sync();
            try (PioStore follower = Fixtures.follower(disk, Fixtures.SMALL.withClock(ahead))) {
                generations.add(follower);
            }

            generations.assertRestores(generations.add(writer).number(), Generations.listingOf(writer));
        }
    }

    @Test
    void leavesThatAnOlderBuildWroteAreComparedEachTime() throws IOException {
        GoldenStore golden = GoldenStore.read(1);
        try (PioStore store = stepped(golden.onSimulatedDisk().readOnly(), Fixtures.SMALL)) {
            generations.add(store);
            Set<String> read = new HashSet<>();
            generations.disk().observe(io -> {
                read.add(io.file());
                return Fault.NONE;
            });
            List<String> packs = generations.names(".pack");
            generations.add(store);
            assertThat(generations.names(".pack")).isEqualTo(packs).isSubsetOf(read);
            generations.assertRestores(2, Generations.listingOf(store));
        }
    }

    @Test
    void noKeyValueOrNameOfAnEncryptedStoreIsInAnyFile() {
        assertThat(leaksOf(Fixtures.SMALL)).containsExactly("secret tree", "secret key", "secret value");
        assertThat(leaksOf(Fixtures.SMALL.withEncryptionKey(Fixtures.KEY))).isEmpty();
    }

    private static List<String> leaksOf(StoreOptions options) {
        Generations each = new Generations(Generations.TINY);
        try (PioStore store = stepped(new SimulatedDisk(), options.withCompression(false))) {
            for (int step : new int[] {1, 50}) {
                for (int i = 0; i < 500; i += step) {
                    store.tree("secret tree")
                            .put(("secret key " + i).getBytes(UTF_8), ("secret value " + step).getBytes(UTF_8));
                }
                each.add(store);
            }
        }
        StringBuilder all = new StringBuilder();
        each.files().forEach((name, bytes) -> all.append(name).append(ISO_8859_1.decode(bytes)));
        return List.of("secret tree", "secret key", "secret value").stream()
                .filter(secret -> all.indexOf(secret) >= 0)
                .toList();
    }

    @Test
    void aChangeOfKeyCopiesNothingAndEachGenerationKeepsItsKey() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withEncryptionKey(Fixtures.KEY))) {
            Fixtures.load(store.tree("t"), 200, 50);
            generations.add(store);
            List<String> packs = generations.names(".pack");
            store.changeEncryptionKey(OTHER_KEY);
            generations.add(store);
            assertThat(generations.names(".pack")).isEqualTo(packs);
            generations.withKey(Fixtures.KEY).assertRestores(1, Generations.listingOf(store));
            generations.withKey(OTHER_KEY).assertRestores(2, Generations.listingOf(store));
        }
        AtomicInteger targets = new AtomicInteger();
        for (Generations wrong : List.of(generations, generations.withKey(Fixtures.KEY))) {
            assertThatThrownBy(() -> wrong.backups().verify(2)).isInstanceOf(WrongKeyException.class);
            assertThatThrownBy(() -> wrong.backups()
                            .restore(
                                    2,
                                    () -> new SimulatedDisk(targets.incrementAndGet(), 512, 4096),
                                    Fixtures.SMALL.settings(null)))
                    .isInstanceOf(WrongKeyException.class);
        }
        assertThat(targets).hasValue(0);
        assertThat(generations.backups().generations()).hasSize(2).allMatch(Backups.Generation::encrypted);
        assertThat(generations.backups().prune(1)).containsExactly(1L);
    }

    @Test
    void aStoreWithAnotherDataKeyOrNoneSharesNothing() {
        for (SecretKey key : Arrays.asList(null, Fixtures.KEY, Fixtures.KEY, null)) {
            Generations keyed = generations.withKey(key);
            try (PioStore store = stepped(new SimulatedDisk(), keyed.keyed(Fixtures.SMALL))) {
                Fixtures.load(store.tree("t"), 200, 50);
                Backups.Generation added = keyed.add(store);
                assertThat(added.addedBytes()).isEqualTo(added.bytes());
                keyed.assertRestores(added.number(), Generations.listingOf(store));
                keyed.backups().prune(1);
            }
        }
    }

    @Test
    void theGenerationsThatFormat1WroteRestoreAndCanBeBuiltOn() throws IOException {
        GoldenStore golden = GoldenStore.read(WriteGoldenBackups.NAME);
        Generations old = new Generations(golden.onSimulatedDisk(), Sizes.USUAL, null);
        StringBuilder listing = new StringBuilder();
        for (Backups.Generation each : old.backups().generations()) {
            Generations keyed = old.withKey(each.encrypted() ? Fixtures.KEY : null);
            keyed.backups().verify(each.number());
            listing.append(String.join("\n", keyed.restored(each.number()))).append("\n\n");
        }
        assertThat(listing.toString()).isNotEmpty().isEqualTo(golden.listing());
        try (PioStore store = old.withKey(Fixtures.KEY).open(4)) {
            Backups.Generation added = old.add(store);
            assertThat(added.addedBytes()).isLessThan(added.bytes() / 2);
        }
    }
}
