package io.piotree.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Trace files for tests. */
public final class Traces {
    public static final String HEADER = "op\tindex\tkey\tto\tvalue\trows\n";

    /** The sums of the TIDs that the comments in small.tsv list. */
    public static final String SMALL_RESULTS = """
            {
              "operations": {"load": 9, "insert": 2, "delete": 2, "search": 4, "range": 4, "rrange": 2},
              "entries_returned": {"search": 6, "range": 7, "rrange": 4},
              "tid_sum": {"search": 22, "range": 281474976710680, "rrange": 196621},
              "final_entries_total": 9,
              "mismatches": 0
            }
            """;

    private Traces() {}

    public static String small() throws IOException {
        try (InputStream fixture = Traces.class.getResourceAsStream("small.tsv")) {
            return new String(fixture.readAllBytes(), UTF_8);
        }
    }

    /** A trace on one index, t (int4, text), whose operations start at line 3. A bar stands for a tab. */
    public static String of(String... lines) {
        return "# index t int4,text\n" + HEADER + String.join("\n", lines).replace('|', '\t') + "\n";
    }

    /** The lines of a clean trace after its header, with bars for tabs. */
    public static List<String> operations(Path trace) throws IOException {
        return Files.readAllLines(trace).stream()
                .filter(line -> !line.startsWith("#"))
                .skip(1)
                .map(line -> line.replace('\t', '|'))
                .toList();
    }

    public static Path write(Path directory, String text) throws IOException {
        return write(directory, text.getBytes(UTF_8));
    }

    public static Path write(Path directory, byte[] bytes) throws IOException {
        return Files.write(directory.resolve("trace.tsv"), bytes);
    }

    public static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
