package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.engine.backup.Sizes;
import io.piotree.entry.Bytes;
import io.piotree.sim.SimulatedDisk;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage to a generation is found, is never restored, and does not pass to the next where that can see it. */
class BackupsDamageTest {
    private Generations generations = new Generations(new Sizes(512, 512));
    private PioStore store;
    private List<String> first;

    @AfterEach
    void close() {
        store.close();
    }

    /** Two generations, of which the second needs every byte of every pack. */
    private void prepare(boolean encrypted) {
        generations = generations.withKey(encrypted ? Fixtures.KEY : null);
        store = stepped(new SimulatedDisk(), generations.keyed(Fixtures.SMALL));
        IntStream.range(0, 30).forEach(i -> store.tree("t").put(key(i), text(i, 60)));
        generations.add(store);
        first = Generations.listingOf(store);
        store.tree("t").put(key(4), key(4));
        store.tree("t").delete(key(20));
        generations.add(store);
    }

    private String manifest(int number) {
        return generations.names(".generation").get(number - 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyChangeToAFileIsFoundAndNothingWrongIsRestored(boolean encrypted) {
        prepare(encrypted);
        List<String> expected = Generations.listingOf(store);
        List<String> files = new ArrayList<>(generations.names(".pack"));
        assertThat(files).hasSizeGreaterThan(2);
        files.add(manifest(2));
        SimulatedDisk disk = generations.disk();
        for (String file : files) {
            byte[] sound = disk.contents(file);
            List<byte[]> damaged = new ArrayList<>();
            for (int at = 0; at < sound.length; at++) {
                byte[] flipped = sound.clone();
                flipped[at] ^= (byte) (1 << (at % 8));
                damaged.addAll(List.of(flipped, Arrays.copyOf(sound, at)));
            }
            damaged.addAll(List.of(new byte[sound.length], Arrays.copyOf(sound, sound.length + 1)));
            disk.list().stream()
                    .filter(other -> !other.equals(file))
                    .forEach(other -> damaged.add(disk.contents(other)));
            if (file.endsWith(".pack")) {
                damaged.add(null);
            }
            for (int i = 0; i < damaged.size(); i++) {
                disk.replace(file, damaged.get(i));
                assertThatThrownBy(() -> generations.backups().verify(2))
                        .isInstanceOfSatisfying(
                                CorruptionException.class,
                                e -> assertThat(e.file()).hasFileName(file));
                if (i % 15 == 0 || i >= 2 * sound.length) {
                    Throwable failure = catchThrowable(
                            () -> assertThat(generations.restored(2)).isEqualTo(expected));
                    assertThat(failure == null || failure instanceof CorruptionException)
                            .as("%s", failure)
                            .isTrue();
                }
            }
            disk.replace(file, sound);
        }
        assertThat(disk.openFiles()).isZero();
    }

    @Test
    void aPackOfTheSameShapeFromAnotherDirectoryDoesNotPassForOne() {
        store = stepped(new SimulatedDisk(), Fixtures.SMALL);
        store.tree("t").put(key(1), key(1));
        generations.add(store);
        Generations other = new Generations(generations.sizes());
        store.tree("t").put(key(1), key(2));
        other.add(store);
        generations
                .disk()
                .replace(
                        generations.names(".pack").get(0),
                        other.disk().contents(other.names(".pack").get(0)));
        assertThatThrownBy(() -> generations.restored(1)).hasMessageEndingWith("a frame belongs elsewhere");
    }

    @Test
    void anEncryptedFrameWhoseChecksumHasBeenMadeTrueIsRefused() {
        prepare(true);
        String file = generations.names(".pack").get(0);
        byte[] pack = generations.disk().contents(file);
        pack[40] ^= 1;
        Bytes.putInt(pack, 4, Bytes.checksum(pack, 8, Bytes.getInt(pack, 0)));
        generations.disk().replace(file, pack);
        assertThatThrownBy(() -> generations.restored(2)).hasMessageEndingWith("a frame is not authentic");
    }

    @Test
    void theNextGenerationDoesWithoutAPackThatIsMissingOrCutShort() {
        prepare(false);
        for (String file : generations.names(".pack")) {
            for (byte[] damaged : Arrays.asList(null, new byte[3])) {
                Generations each = generations.on(generations.disk().afterKill());
                each.disk().replace(file, damaged);
                Backups.Generation added = each.add(store);
                assertThat(added.addedBytes()).isLessThan(added.bytes());
                each.assertRestores(3, Generations.listingOf(store));
            }
        }
    }

    @Test
    void norDoesItKeepADamagedPieceThatItHasRead() {
        prepare(false);
        store.checkpoint();
        for (String file : generations.names(".pack")) {
            Generations each = generations.on(generations.disk().afterKill());
            each.disk().overwrite(file, 12, key(-1));
            each.add(store);
            each.assertRestores(3, Generations.listingOf(store));
        }
    }

    @Test
    void norOneThatItWasToMove() {
        generations = new Generations(new Sizes(512, 1 << 20));
        prepare(false);
        store.tree("t").deleteRange(KeyRange.from(key(7)));
        store.checkpoint();
        generations.add(store);
        generations.names(".pack").forEach(file -> generations.disk().overwrite(file, 12, key(-1)));
        generations.backups().prune(1);
        generations.add(store);
        generations.assertRestores(4, Generations.listingOf(store));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDamagedManifestIsPassedOverAndKeepsItsPacks(boolean inItsBody) {
        prepare(false);
        String file = manifest(2);
        byte[] sound = generations.disk().contents(file);
        List<String> second = Generations.listingOf(store);
        generations.disk().overwrite(file, inItsBody ? 40 : sound.length - 20, key(-1));
        store.tree("t").put(key(9), key(9));
        Backups.Generation added = generations.add(store);
        assertThat(added.addedBytes()).isLessThan(added.bytes() / 2);
        generations.assertRestores(3, Generations.listingOf(store));
        generations.assertRestores(1, first);

        generations.disk().replace(file, sound);
        generations.assertRestores(2, second);
    }

    @Test
    void aManifestThatIsDamagedFarIntoItsBodyIsPassedOverToo() {
        generations = new Generations(new Sizes(16, 1 << 20));
        store = stepped(new SimulatedDisk(), Fixtures.SMALL.withCompression(false));
        Fixtures.load(store.tree("t"), 2000, 10);
        generations.add(store);
        generations.disk().overwrite(manifest(1), 90_000, key(-1));
        generations.add(store);
        generations.assertRestores(2, Generations.listingOf(store));
    }

    @Test
    void aPruneGivesUpNothingForAGenerationThatIsBroken() {
        prepare(false);
        for (String file : List.of(manifest(2), generations.names(".pack").get(0))) {
            Generations each = generations.on(generations.disk().afterKill());
            each.disk().replace(file, file.endsWith(".pack") ? null : new byte[100]);
            Map<String, ?> before = each.files();
            assertThatThrownBy(() -> each.backups().prune(1))
                    .isInstanceOf(CorruptionException.class)
                    .hasMessageContaining(file);
            assertThat(each.files()).isEqualTo(before);
        }
        generations.disk().replace(manifest(1), new byte[100]);
        assertThatThrownBy(generations.backups()::generations).isInstanceOf(CorruptionException.class);
        assertThat(generations.backups().prune(1)).containsExactly(1L);
        generations.assertRestores(2, Generations.listingOf(store));
    }

    @Test
    void aNewerFormatIsRefusedAndNothingIsChanged() {
        prepare(false);
        byte[] newer = generations.disk().contents(manifest(1));
        Bytes.putInt(newer, 8, 2);
        Bytes.putInt(newer, 12, Bytes.checksum(newer, 0, 12));
        generations.disk().replace(manifest(1), newer);
        Map<String, ?> before = generations.files();
        Backups backups = generations.backups();
        for (Runnable call : List.<Runnable>of(
                backups::generations, () -> backups.verify(1), () -> backups.add(store), () -> backups.prune(1))) {
            assertThatThrownBy(call::run)
                    .isExactlyInstanceOf(StoreException.class)
                    .hasMessageEndingWith("has backup format 2, and this piotree reads those up to 1: use a newer one");
        }
        assertThat(generations.files()).isEqualTo(before);
    }

    @Test
    void twoGenerationsOfOneNumberAreNotGuessedBetween() {
        prepare(false);
        String file = manifest(2);
        Generations other = generations.on(generations.disk().afterKill());
        other.disk().replace(file, null);
        other.add(store);
        generations
                .disk()
                .list()
                .forEach(name -> other.disk().replace(name, generations.disk().contents(name)));
        assertThatThrownBy(() -> other.restored(2)).hasMessageContainingAll(file, "from different histories");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoreThatIsDamagedWhereItHasChangedAddsNothing(boolean wasEmpty) {
        SimulatedDisk files = new SimulatedDisk();
        StoreOptions options = Fixtures.SMALL.withCompression(false);
        store = stepped(files, options);
        store.tree("t");
        generations.add(store);
        Fixtures.load(store.tree("t"), 30, 60);
        if (!wasEmpty) {
            generations.add(store);
        }
        store.close();
        String data = new String(files.contents(Fixtures.DATA), ISO_8859_1);
        files.overwrite(Fixtures.DATA, data.indexOf(new String(Fixtures.value(7, 60), ISO_8859_1)), key(-1));
        store = stepped(files, options);
        if (!wasEmpty) {
            store.tree("t").put(key(3), key(3));
        }
        Map<String, ?> before = generations.files();
        assertAddFindsTheDamage(before);
        // The damaged leaf becomes a loss.
        store.compact();
        assertAddFindsTheDamage(before);
    }

    private void assertAddFindsTheDamage(Map<String, ?> before) {
        assertThatThrownBy(() -> generations.add(store))
                .isInstanceOf(CorruptionException.class)
                .hasMessageContaining(Fixtures.DATA);
        assertThat(generations.files()).isEqualTo(before);
    }
}
