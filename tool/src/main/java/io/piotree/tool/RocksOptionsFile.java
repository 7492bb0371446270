package io.piotree.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a database's latest OPTIONS file says of its data. Text has one character a byte.
 *
 * <p>RocksJava's own reader will not do: it drops a comparator or an operator that it does not know, and has no getter
 * for those that it does.
 */
final class RocksOptionsFile {
    private static final String PREFIX = "OPTIONS-";
    private static final Pattern SETTING = Pattern.compile(" *(\\w+)=(.*)", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);
    private static final Set<String> WANTED = Set.of(
            "rocksdb_version",
            "wal_dir",
            "comparator",
            "merge_operator",
            "table_factory",
            "compaction_filter",
            "compaction_filter_factory");

    /** By their headings. */
    private final Map<String, Map<String, String>> sections = new HashMap<>();

    private RocksOptionsFile() {}

    /** It says nothing if there is no such file. */
    static RocksOptionsFile latestIn(Path directory) throws IOException {
        RocksOptionsFile options = new RocksOptionsFile();
        Optional<String> latest = Directories.names(directory).stream()
                .filter(name -> name.matches(PREFIX + "\\d{1,18}"))
                .max(Comparator.comparingLong(name -> Long.parseLong(name.substring(PREFIX.length()))));
        if (latest.isPresent()) {
            options.read(directory.resolve(latest.get()));
        }
        return options;
    }

    /** That of the RocksDB that wrote the file, or 0. */
    int majorVersion() {
        String version = section("[Version]").getOrDefault("rocksdb_version", "");
        return version.matches("\\d{1,4}\\..*") ? Integer.parseInt(version.substring(0, version.indexOf('.'))) : 0;
    }

    /** Empty if none is recorded. */
    String walDirectory() {
        return new String(section("[DBOptions]").getOrDefault("wal_dir", "").getBytes(ISO_8859_1), UTF_8);
    }

    /** The settings that are not null. Empty if the family is not recorded. */
    Map<String, String> family(byte[] name) {
        return section("[CFOptions \"" + new String(name, ISO_8859_1) + "\"]");
    }

    private Map<String, String> section(String heading) {
        return sections.getOrDefault(heading, Map.of());
    }

    private void read(Path file) throws IOException {
        try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
            String heading = "";
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                Matcher setting = SETTING.matcher(line);
                if (line.startsWith("[")) {
                    heading = unescape(line);
                } else if (setting.matches()
                        && WANTED.contains(setting.group(1))
                        && !setting.group(2).equals("nullptr")) {
                    sections.computeIfAbsent(heading, unused -> new HashMap<>())
                            .put(setting.group(1), unescape(setting.group(2)));
                }
            }
        }
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text).replaceAll(found -> switch (found.group(1)) {
            case "n" -> "\n";
            case "r" -> "\r";
            default -> Matcher.quoteReplacement(found.group(1));
        });
    }
}
