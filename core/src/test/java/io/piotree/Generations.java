package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.backup.Sizes;
import io.piotree.sim.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import javax.crypto.SecretKey;

/** Incremental backups on a simulated disk, and what they restore to. */
record Generations(SimulatedDisk disk, Sizes sizes, SecretKey key) {
    /** So small that a few hundred entries make many ranges and several packs. */
    static final Sizes TINY = new Sizes(2 << 10, 8 << 10);

    Generations(Sizes sizes) {
        this(new SimulatedDisk(), sizes, null);
    }

    Generations on(SimulatedDisk other) {
        return new Generations(other, sizes, key);
    }

    Generations withKey(SecretKey other) {
        return new Generations(disk, sizes, other);
    }

    Backups backups() {
        return new Backups(toWrite -> disk, sizes, key);
    }

    Backups.Generation add(PioStore store) {
        return backups().add(store);
    }

    /** For a store that has the same key. */
    StoreOptions keyed(StoreOptions options) {
        return key == null ? options : options.withEncryptionKey(key);
    }

    SimulatedDisk restore(long number, SimulatedDisk target) {
        backups().restore(number, () -> target, Fixtures.SMALL.settings(null));
        return target;
    }

    PioStore open(long number) {
        return Fixtures.stepped(restore(number, new SimulatedDisk()), keyed(Fixtures.SMALL));
    }

    List<String> restored(long number) {
        try (PioStore copy = open(number)) {
            copy.verify();
            return listingOf(copy);
        }
    }

    void assertRestores(long number, List<String> expected) {
        backups().verify(number);
        List<String> actual = restored(number);
        int at = Arrays.mismatch(actual.toArray(), expected.toArray());
        if (at >= 0) {
            assertThat(actual.stream().skip(at).findFirst())
                    .as("line %d of generation %d", at, number)
                    .isEqualTo(expected.stream().skip(at).findFirst());
        }
    }

    List<String> names(String suffix) {
        return disk.list().stream().filter(name -> name.endsWith(suffix)).toList();
    }

    Map<String, ByteBuffer> files() {
        Map<String, ByteBuffer> files = new TreeMap<>();
        disk.list().forEach(name -> files.put(name, ByteBuffer.wrap(disk.contents(name))));
        return files;
    }

    /** A line for each tree with its options, and for each entry with its expiry or its unapplied operands. */
    static List<String> listingOf(PioStore store) {
        List<String> lines = new ArrayList<>();
        for (String name : store.treeNames()) {
            TreeOptions options = store.tree(name).options();
            lines.add("tree " + name + " " + options.timeToLive() + " "
                    + List.of(Merger.ADD_LONGS, Merger.APPEND)
                            .indexOf(options.merger().orElse((value, operand) -> operand))
                    + " " + options.merger().isPresent());
            try (Cursor cursor = store.tree(name).scan(KeyRange.all())) {
                while (cursor.next()) {
                    lines.add(HexFormat.of().formatHex(cursor.key()) + " " + cursor.expiry() + " " + valueAt(cursor));
                }
            }
        }
        return lines;
    }

    private static String valueAt(Cursor cursor) {
        try {
            return digestOf(cursor.value());
        } catch (MergeException e) {
            return digestOf(e.value()) + " "
                    + e.operands().stream().map(Generations::digestOf).toList();
        }
    }

    private static String digestOf(byte[] value) {
        if (value == null) {
            return "none";
        }
        CRC32 crc = new CRC32();
        crc.update(value);
        return value.length + ":" + crc.getValue();
    }
}
