package io.piotree.tool;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.Codecs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32;

/** Reads what {@link DumpWriter} writes, in one pass and with memory for one entry. Each line is checked before use. */
final class DumpReader {
    // The store's limits, so that damage cannot make a field take all memory.
    private static final int MAX_KEY = 64 << 10;
    private static final int MAX_VALUE = 256 << 20;
    /** More than a header, a kind of line or a checksum takes. */
    private static final int MAX_WORD = 32;

    private static final Set<String> ENTRIES =
            Set.of(DumpWriter.PUT, DumpWriter.EXPIRING, DumpWriter.BASE, DumpWriter.OPERAND);
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final InputStream in;
    private final CRC32 checksum = new CRC32();
    private final byte[] buffer = new byte[64 << 10];
    private int at;
    private int end;
    private long line = 1;

    private DumpReader(InputStream in) {
        this.in = in;
    }

    /** Refuses by line what is wrong with the dump, and whatever the destination calls an illegal argument. */
    static void read(InputStream in, String source, Destination destination) throws IOException {
        DumpReader reader = new DumpReader(in);
        try {
            reader.header();
            reader.body(destination);
            reader.trailer();
        } catch (IllegalArgumentException e) {
            throw new RefusedException(source + ", line " + reader.line + ": " + e.getMessage());
        }
    }

    private void header() throws IOException {
        if (!fill()) {
            throw new IllegalArgumentException("it is empty");
        }
        String header = restOfLine().replace(BYTE_ORDER_MARK, "");
        if (!header.matches(DumpWriter.MAGIC + "[0-9]+")) {
            throw new IllegalArgumentException(
                    "this is not a dump, which starts with \"" + DumpWriter.MAGIC + DumpWriter.VERSION
                            + "\". If it was compressed, or saved as UTF-16 or with CR line ends, undo that first");
        }
        String version = header.substring(DumpWriter.MAGIC.length());
        if (!version.equals(DumpWriter.VERSION)) {
            throw new IllegalArgumentException(
                    "the dump is of version " + version + ", and this tool reads only " + DumpWriter.VERSION);
        }
    }

    private void body(Destination destination) throws IOException {
        boolean inTree = false;
        while (true) {
            line++;
            String kind = new String(field("first field", MAX_WORD), US_ASCII);
            if (ENTRIES.contains(kind) && inTree) {
                entry(kind, destination);
            } else if (kind.equals(DumpWriter.OPTIONS) && inTree) {
                long timeToLive = number("time to live");
                String merger = new String(field("merger", MAX_WORD), US_ASCII);
                endOfLine();
                destination.options(MergerName.parse(merger).options(timeToLive));
            } else if (kind.equals(DumpWriter.CLOCK) && line == 2) {
                long time = number("time");
                endOfLine();
                destination.clock(Instant.ofEpochMilli(time));
            } else if (kind.equals(DumpWriter.TREE)) {
                byte[] name = field("name", MAX_KEY);
                endOfLine();
                destination.tree(Codecs.STRING.decode(name));
                inTree = true;
            } else if (kind.equals(DumpWriter.END)) {
                endOfLine();
                return;
            } else {
                throw new IllegalArgumentException("expected " + (inTree ? "put, " : "") + "tree or end");
            }
        }
    }

    private void entry(String kind, Destination destination) throws IOException {
        byte[] key = field("key", MAX_KEY);
        byte[] value = field("value", MAX_VALUE);
        long millis = kind.equals(DumpWriter.PUT) ? 0 : number("expiry");
        endOfLine();
        Optional<Instant> expiry = millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
        switch (kind) {
            case DumpWriter.BASE -> destination.base(key, value, expiry);
            case DumpWriter.OPERAND -> destination.operand(key, value, expiry);
            default -> destination.entry(key, value, expiry);
        }
    }

    private long number(String what) throws IOException {
        String digits = new String(field(what, MAX_WORD), US_ASCII);
        if (!digits.matches("0|[1-9][0-9]{0,14}")) {
            throw new IllegalArgumentException("the " + what + " is not a number of milliseconds");
        }
        return Long.parseLong(digits);
    }

    private void trailer() throws IOException {
        while (fill()) {
            line++;
            if (!restOfLine().isEmpty()) {
                throw new IllegalArgumentException("there is more after the dump's end");
            }
        }
    }

    /** Reads up to and past a tab. */
    private byte[] field(String what, int limit) throws IOException {
        Unescaper field = new Unescaper();
        while (fill()) {
            int start = at;
            while (at < end) {
                byte next = buffer[at++];
                if (next == '\t') {
                    checksum.update(buffer, start, at - start);
                    return field.finish();
                } else if (next == '\n' || next == '\r') {
                    throw new IllegalArgumentException("no tab follows the " + what);
                } else if (field.length() == limit) {
                    throw new IllegalArgumentException("the " + what + " is over the limit of " + limit + " bytes");
                }
                field.accept(next);
            }
            checksum.update(buffer, start, at - start);
        }
        throw truncated();
    }

    private void endOfLine() throws IOException {
        String expected = HexFormat.of().toHexDigits((int) checksum.getValue());
        String found = restOfLine();
        if (!found.equals(expected)) {
            throw expected.startsWith(found) && !fill()
                    ? truncated()
                    : new IllegalArgumentException(
                            "the checksum is wrong: this line was changed or moved, or one before it is missing");
        }
    }

    /** Without the white space at its end, which takes in a CR. It gives up on one that is too long to be right. */
    private String restOfLine() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (byte next; bytes.size() < MAX_WORD && fill() && (next = buffer[at++]) != '\n'; ) {
            bytes.write(next);
        }
        return bytes.toString(UTF_8).stripTrailing();
    }

    /** Whether there is a byte to read. */
    private boolean fill() throws IOException {
        if (at == end) {
            at = 0;
            end = Math.max(0, in.read(buffer));
        }
        return at < end;
    }

    private static IllegalArgumentException truncated() {
        return new IllegalArgumentException("the dump is cut short here");
    }
}
