package io.piotree.tool;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.Codecs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;

/** Ways to write any bytes as printable ASCII. Whatever is printed can be given back as an argument. */
enum Notation {
    /** Printable ASCII stands for itself, but a backslash is doubled. Any other byte is {@code \xHH}. */
    ESCAPED,
    HEX;

    private static final HexFormat DIGITS = HexFormat.of();
    private static final int STRIDE = 4096;
    private static final int LONGEST_ESCAPE = 4;

    /** A tree's name, which is always escaped. */
    static String name(String name) {
        return ESCAPED.format(name.getBytes(UTF_8));
    }

    static String parseName(String text) {
        byte[] bytes = ESCAPED.parse("the tree's name", text);
        try {
            return Codecs.STRING.decode(bytes);
        } catch (IllegalArgumentException e) {
            throw new RefusedException("the tree's name: " + e.getMessage());
        }
    }

    /** In strides, since the text of a large value may not fit in memory. */
    void write(byte[] bytes, OutputStream out) throws IOException {
        byte[] text = new byte[LONGEST_ESCAPE * Math.min(bytes.length, STRIDE)];
        for (int from = 0; from < bytes.length; from += STRIDE) {
            int length = 0;
            for (int at = from; at < Math.min(bytes.length, from + STRIDE); at++) {
                length = spell(bytes[at], text, length);
            }
            out.write(text, 0, length);
        }
    }

    String format(byte[] bytes) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            write(bytes, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(US_ASCII);
    }

    /** Reads an argument. Where it is escaped, text beyond ASCII stands for its UTF-8. */
    byte[] parse(String what, String text) {
        if (this == HEX) {
            if (text.length() % 2 != 0 || !text.chars().allMatch(HexFormat::isHexDigit)) {
                throw new RefusedException(what + ": with --hex, write two hex digits for each byte, not " + text);
            }
            return DIGITS.parseHex(text);
        }
        // The JVM puts this for bytes that its locale cannot decode, so some other key would be looked up.
        if (text.contains("\uFFFD")) {
            throw new RefusedException(what + " is not text in this locale: write its bytes beyond ASCII as \\xHH");
        }
        try {
            Unescaper bytes = new Unescaper();
            for (byte next : text.getBytes(UTF_8)) {
                bytes.accept(next);
            }
            return bytes.finish();
        } catch (IllegalArgumentException e) {
            throw new RefusedException(what + ": " + e.getMessage());
        }
    }

    private int spell(byte next, byte[] text, int start) {
        int at = start;
        if (this == ESCAPED) {
            if (next >= ' ' && next <= '~') {
                if (next == '\\') {
                    text[at++] = next;
                }
                text[at++] = next;
                return at;
            }
            text[at++] = '\\';
            text[at++] = 'x';
        }
        text[at++] = (byte) DIGITS.toHighHexDigit(next);
        text[at++] = (byte) DIGITS.toLowHexDigit(next);
        return at;
    }
}
