package io.piotree.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Makes a RocksDB database. Text is one character a byte. What is not flushed stays in the write-ahead log alone. */
final class Rocks implements AutoCloseable {
    static {
        RocksDB.loadLibrary();
    }

    final RocksDB db;
    private final Map<String, ColumnFamilyHandle> families = new LinkedHashMap<>();

    Rocks(Path directory) throws RocksDBException {
        this(directory, options());
    }

    Rocks(Path directory, DBOptions options) throws RocksDBException {
        List<ColumnFamilyHandle> handles = new ArrayList<>();
        db = RocksDB.open(
                options, directory.toString(), List.of(new ColumnFamilyDescriptor(bytes("default"))), handles);
        families.put("default", handles.get(0));
    }

    /** Without preallocation, which would give each log 70 MB. */
    static DBOptions options() {
        return new DBOptions().setCreateIfMissing(true).setAllowFAllocate(false);
    }

    static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    static List<Path> files(Path directory, String pattern) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.getFileName().toString().matches(pattern))
                    .sorted()
                    .toList();
        }
    }

    static void deleteOptions(Path directory) throws IOException {
        for (Path file : files(directory, "OPTIONS-.*")) {
            Files.delete(file);
        }
    }

    /** For what only C++, or an older RocksDB, would have written. */
    static void editOptions(Path directory, String pattern, String replacement) throws IOException {
        for (Path file : files(directory, "OPTIONS-.*")) {
            Files.writeString(file, Files.readString(file, ISO_8859_1).replaceAll(pattern, replacement), ISO_8859_1);
        }
    }

    Rocks create(String family, ColumnFamilyOptions options) throws RocksDBException {
        families.put(family, db.createColumnFamily(new ColumnFamilyDescriptor(bytes(family), options)));
        return this;
    }

    ColumnFamilyHandle family(String name) throws RocksDBException {
        if (!families.containsKey(name)) {
            create(name, new ColumnFamilyOptions());
        }
        return families.get(name);
    }

    Rocks put(String family, Map<String, String> entries) throws RocksDBException {
        ColumnFamilyHandle handle = family(family);
        for (Map.Entry<String, String> entry : entries.entrySet()) {
            db.put(handle, bytes(entry.getKey()), bytes(entry.getValue()));
        }
        return this;
    }

    Rocks merge(String family, String key, String operand) throws RocksDBException {
        db.merge(family(family), bytes(key), bytes(operand));
        return this;
    }

    Rocks flush() throws RocksDBException {
        try (FlushOptions options = new FlushOptions()) {
            db.flush(options, List.copyOf(families.values()));
        }
        return this;
    }

    @Override
    public void close() {
        db.close();
    }
}
