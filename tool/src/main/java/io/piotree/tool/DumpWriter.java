package io.piotree.tool;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.TreeOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/**
 * Writes the dump format of docs/tool.md. Each line after the first ends with a checksum that runs on from the line
 * before, so a line that is changed, lost, repeated or moved is the first that fails.
 */
final class DumpWriter implements Destination {
    static final String MAGIC = "piotree-dump ";
    static final String VERSION = "1";
    static final String CLOCK = "clock";
    static final String TREE = "tree";
    static final String PUT = "put";
    static final String OPTIONS = "options";
    static final String EXPIRING = "expiring";
    static final String BASE = "base";
    static final String OPERAND = "operand";
    static final String END = "end";

    private final OutputStream out;
    private final CheckedOutputStream checked;

    DumpWriter(OutputStream out) throws IOException {
        this.out = out;
        this.checked = new CheckedOutputStream(out, new CRC32());
        out.write((MAGIC + VERSION + "\n").getBytes(US_ASCII));
    }

    @Override
    public void tree(String name) throws IOException {
        line(TREE, name.getBytes(UTF_8));
    }

    @Override
    public void clock(Instant time) throws IOException {
        line(CLOCK, ascii(time.toEpochMilli()));
    }

    @Override
    public void options(TreeOptions options) throws IOException {
        line(OPTIONS, ascii(options.timeToLive().map(Duration::toMillis).orElse(0L)), ascii(MergerName.of(options)));
    }

    @Override
    public void entry(byte[] key, byte[] value, Optional<Instant> expiry) throws IOException {
        if (expiry.isEmpty()) {
            line(PUT, key, value);
        } else {
            line(EXPIRING, key, value, ascii(expiry));
        }
    }

    @Override
    public void base(byte[] key, byte[] value, Optional<Instant> expiry) throws IOException {
        line(BASE, key, value, ascii(expiry));
    }

    @Override
    public void operand(byte[] key, byte[] operand, Optional<Instant> expiry) throws IOException {
        line(OPERAND, key, operand, ascii(expiry));
    }

    /** A dump without this will not load. */
    void end() throws IOException {
        line(END);
        out.flush();
    }

    private void line(String kind, byte[]... fields) throws IOException {
        checked.write(kind.getBytes(US_ASCII));
        checked.write('\t');
        for (byte[] field : fields) {
            Notation.ESCAPED.write(field, checked);
            checked.write('\t');
        }
        out.write(HexFormat.of()
                .toHexDigits((int) checked.getChecksum().getValue())
                .getBytes(US_ASCII));
        out.write('\n');
    }

    private static byte[] ascii(Optional<Instant> expiry) {
        return ascii(expiry.map(Instant::toEpochMilli).orElse(0L));
    }

    private static byte[] ascii(Object word) {
        return word.toString().getBytes(US_ASCII);
    }
}
