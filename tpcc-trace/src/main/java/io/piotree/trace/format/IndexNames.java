package io.piotree.trace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An index's name in a trace's text, where %XX stands for a byte of its UTF-8. */
final class IndexNames {
    /** All but what is safe in any field, and a first character with which a spreadsheet would start a formula. */
    private static final Pattern UNSAFE = Pattern.compile("^-|[^\\p{L}\\p{N}_.$-]");

    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
    private static final HexFormat HEX = HexFormat.of().withPrefix("%").withUpperCase();

    private IndexNames() {}

    static String escape(String name) {
        return UNSAFE.matcher(name)
                .replaceAll(found -> HEX.formatHex(found.group().getBytes(UTF_8)));
    }

    /** The same for names that differ only in case, or in how their accents are composed. */
    static String fold(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }

    static String unescape(String text) {
        if (text.indexOf('%') < 0) {
            return text;
        }
        return ESCAPES.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(new String(HEX.parseHex(found.group()), UTF_8)));
    }
}
