package io.piotree;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * A store's files as some version wrote them, and a listing of what they hold. It is kept as a zip file.
 *
 * @param listing a line for each tree, followed by one for each of its entries
 */
public record GoldenStore(Map<String, byte[]> files, String listing) {
    /** Ends the name of one that is under {@link Fixtures#KEY}. */
    static final String ENCRYPTED = "-encrypted";

    private static final String LISTING = "listing.txt";

    public static GoldenStore read(int format) throws IOException {
        return read("format-" + format);
    }

    static GoldenStore read(String name) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(pathOf(name)))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                files.put(entry.getName(), zip.readAllBytes());
            }
        }
        return new GoldenStore(files, new String(files.remove(LISTING), UTF_8));
    }

    void write(String name) throws IOException {
        Map<String, byte[]> entries = new TreeMap<>(files);
        entries.put(LISTING, listing.getBytes(UTF_8));
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(pathOf(name)))) {
            for (Map.Entry<String, byte[]> file : entries.entrySet()) {
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(entry);
                zip.write(file.getValue());
            }
        }
    }

    /** On a device like the one that it was written on. */
    public SimulatedDisk onSimulatedDisk() {
        SimulatedDisk disk = new SimulatedDisk(1, 512, 512);
        files.forEach(disk::replace);
        return disk;
    }

    void copyTo(Path directory) throws IOException {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Files.write(directory.resolve(file.getKey()), file.getValue());
        }
    }

    static String listingOf(PioStore store) {
        StringBuilder listing = new StringBuilder();
        for (String name : store.treeNames()) {
            listing.append("tree ").append(name).append('\n');
            Fixtures.contents(store.tree(name)).forEach((key, value) -> {
                CRC32 crc = new CRC32();
                crc.update(value);
                listing.append(HexFormat.of().formatHex(key) + " " + value.length + " " + crc.getValue() + "\n");
            });
        }
        return listing.toString();
    }

    private static Path pathOf(String name) {
        return Path.of("src/test/golden/" + name + ".zip");
    }
}
