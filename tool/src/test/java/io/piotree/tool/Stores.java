package io.piotree.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.piotree.Cursor;
import io.piotree.Durability;
import io.piotree.KeyRange;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes and reads stores through the API. Keys and values are strings of one character a byte. */
final class Stores {
    /** Not compressed, so that a value can be found in the file and damaged. */
    static final StoreOptions OPTIONS = StoreOptions.defaults()
            .withDurability(Durability.DEFERRED)
            .withMemoryBudget(1 << 20)
            .withCompression(false);

    static final Map<String, Map<String, String>> SMALL = Map.of(
            "names", Map.of("user:1", "Ada", "user:2", "Grace H", "\0\t\u00ff", "a\\b\n", "", ""),
            "é", Map.of());

    /** Its checksums were worked out with zlib, from the description in docs/tool.md. */
    static final String SMALL_DUMP = """
            piotree-dump 1
            tree\tnames\ta0956e8c
            put\t\t\td4d69d0d
            put\t\\x00\\x09\\xff\ta\\\\b\\x0a\t5308bc3e
            put\tuser:1\tAda\ta7269001
            put\tuser:2\tGrace H\t6f513fee
            tree\t\\xc3\\xa9\tab3fdabe
            end\t73d1f113
            """;

    private Stores() {}

    static Path make(Path directory, Map<String, ? extends Map<String, String>> trees) {
        try (PioStore store = PioStore.open(directory, OPTIONS)) {
            trees.forEach((name, entries) -> {
                PioTree tree = store.tree(name);
                entries.forEach((key, value) -> tree.put(key.getBytes(ISO_8859_1), value.getBytes(ISO_8859_1)));
            });
        }
        return directory;
    }

    /** Keys from k00000, each with a value that is found nowhere else. */
    static NavigableMap<String, String> numbered(int count) {
        NavigableMap<String, String> entries = new TreeMap<>();
        for (int i = 0; i < count; i++) {
            entries.put("k%05d".formatted(i), "<%05d>".formatted(i) + "-".repeat(100));
        }
        return entries;
    }

    static Map<String, Map<String, String>> contents(Path directory) {
        Map<String, Map<String, String>> trees = new TreeMap<>();
        try (PioStore store = PioStore.open(directory, OPTIONS.withReadOnly(true))) {
            store.verify();
            for (String name : store.treeNames()) {
                Map<String, String> entries = new TreeMap<>();
                try (Cursor cursor = store.tree(name).scan(KeyRange.all())) {
                    while (cursor.next()) {
                        entries.put(new String(cursor.key(), ISO_8859_1), new String(cursor.value(), ISO_8859_1));
                    }
                }
                trees.put(name, entries);
            }
        }
        return trees;
    }

    /** A fingerprint of everything under the directory, to show that nothing was touched. */
    static Map<Path, String> files(Path directory) throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.toList()) {
                files.put(
                        path,
                        Files.isDirectory(path)
                                ? ""
                                : Files.getLastModifiedTime(path) + " "
                                        + Files.readString(path, ISO_8859_1).hashCode());
            }
        }
        return files;
    }

    /** Spoils each copy of this text in the data file. */
    static void damage(Path directory, String text) throws IOException {
        Path data = directory.resolve(Directories.DATA_FILE);
        Files.writeString(
                data, Files.readString(data, ISO_8859_1).replace(text, "#".repeat(text.length())), ISO_8859_1);
    }
}
