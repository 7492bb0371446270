package io.piotree.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.TreeOptions;
import io.piotree.fuzz.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/** A dump. A fuzzer cannot guess a checksum, so a line's last field may be a #, which becomes the true one. */
class DumpFuzzTest extends FuzzTarget {
    private static final String HEADER = "piotree-dump 1\n";
    private static final Pattern ESCAPE = Pattern.compile("\\\\(\\\\|x\\p{XDigit}{2})?");

    DumpFuzzTest() {
        super(RefusedException.class);
    }

    @Override
    protected List<byte[]> seeds() {
        return List.of(
                bytes(HEADER + "clock\t5\t#\ntree\tt\t#\noptions\t9\town\t#\nexpiring\ta\tv\t7\t#\nbase\tb\tv\t0\t#\n"
                        + "operand\tb\tw\t0\t#\nend\t#\n"),
                bytes(Stores.SMALL_DUMP),
                bytes(Stores.SMALL_DUMP.replaceAll("\t\\w{8}\n", "\t#\n")));
    }

    @Override
    protected Map<String, byte[]> forbidden() {
        return Map.of(
                "expected tree or end",
                bytes(HEADER + "put\tk\tv\t#\nend\t#\n"),
                "the checksum is wrong",
                bytes(HEADER + "tree\tt\t00000000\nend\t#\n"),
                "a backslash must start",
                bytes(HEADER + "tree\tt\\x4\t#\nend\t#\n"),
                "not a number of milliseconds",
                bytes(HEADER + "clock\t-1\t#\nend\t#\n"),
                "the merger is none of",
                bytes(HEADER + "tree\tt\t#\noptions\t0\tsum\t#\nend\t#\n"),
                "not UTF-8",
                bytes(HEADER + "tree\t\\xff\t#\nend\t#\n"),
                "the key is over the limit",
                bytes(HEADER + "tree\tt\t#\nput\t" + "k".repeat(65_537) + "\t\t#\nend\t#\n"),
                "more after the dump's end",
                bytes(HEADER + "end\t#\nend\t#\n"));
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        List<String> lines = new ArrayList<>(List.of(text(input).split("\n", -1)));
        List<String> checksums = new ArrayList<>(List.of(""));
        CRC32 checksum = new CRC32();
        for (int i = 1; i < lines.size(); i++) {
            String line = trimmed(lines.get(i));
            String fields = line.substring(0, line.lastIndexOf('\t') + 1);
            checksum.update(bytes(fields));
            checksums.add(HexFormat.of().toHexDigits((int) checksum.getValue()));
            if (lines.get(i).equals(fields + "#")) {
                lines.set(i, fields + checksums.get(i));
            }
        }

        List<List<String>> read = new ArrayList<>();
        DumpReader.read(new ByteArrayInputStream(bytes(String.join("\n", lines))), "dump", new Destination() {
            @Override
            public void tree(String name) {
                read.add(List.of("tree", text(name.getBytes(UTF_8))));
            }

            @Override
            public void clock(Instant time) {
                read.add(List.of("clock", "" + time.toEpochMilli()));
            }

            @Override
            public void options(TreeOptions options) {
                long life = options.timeToLive().orElse(Duration.ZERO).toMillis();
                // One of thousands of years is none.
                read.add(List.of(
                        "options",
                        life == 0 ? fieldOf(1) : "" + life,
                        MergerName.of(options).toString()));
            }

            @Override
            public void entry(byte[] key, byte[] value, Optional<Instant> expiry) {
                if (expiry.isEmpty() && fieldOf(0).equals("put")) {
                    assertThat(read).as("the tree of an entry").isNotEmpty();
                    read.add(List.of("put", text(key), text(value)));
                } else {
                    add("expiring", key, value, expiry);
                }
            }

            @Override
            public void base(byte[] key, byte[] value, Optional<Instant> expiry) {
                add("base", key, value, expiry);
            }

            @Override
            public void operand(byte[] key, byte[] operand, Optional<Instant> expiry) {
                add("operand", key, operand, expiry);
            }

            private void add(String kind, byte[] key, byte[] value, Optional<Instant> expiry) {
                assertThat(read).as("the tree of an entry").isNotEmpty();
                read.add(List.of(
                        kind,
                        text(key),
                        text(value),
                        "" + expiry.orElse(Instant.EPOCH).toEpochMilli()));
            }

            private String fieldOf(int index) {
                return unescaped(lines.get(read.size() + 1).split("\t", -1)[index]);
            }
        });
        read.add(List.of("end"));

        // Each line said just what was read from it, and had its true checksum.
        for (int i = 1; i <= read.size(); i++) {
            List<String> fields = List.of(trimmed(lines.get(i)).split("\t", -1));
            assertThat(fields.subList(0, fields.size() - 1))
                    .map(DumpFuzzTest::unescaped)
                    .isEqualTo(read.get(i - 1));
            assertThat(fields).endsWith(checksums.get(i));
        }
        assertThat(String.join("", lines.subList(read.size() + 1, lines.size())))
                .doesNotContainPattern("[!-~]");
    }

    /** White space at a line's end is allowed, in UTF-8 too. */
    private static String trimmed(String line) {
        return line.replaceFirst("[^!-~]+\\z", "");
    }

    private static String unescaped(String field) {
        return ESCAPE.matcher(field).replaceAll(escape -> {
            assertThat(escape.group(1)).as("what follows a backslash").isNotNull();
            int meant = escape.group(1).equals("\\")
                    ? '\\'
                    : Integer.parseInt(escape.group(1).substring(1), 16);
            return Matcher.quoteReplacement(Character.toString(meant));
        });
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }
}
