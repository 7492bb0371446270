package io.piotree.engine.backup;

import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a generation's manifest is called.
 *
 * @param id random, so that a number which comes again, its first manifest having been lost, has another name
 */
public record ManifestName(long number, long id) {
    private static final String FINISHED = ".generation";
    private static final String UNFINISHED = ".unfinished";
    private static final Pattern STEM = Pattern.compile("(\\d{8}|[1-9]\\d{8,17})-([0-7][0-9a-f]{15})");

    /** Null for any other file. */
    static @Nullable ManifestName parse(String file) {
        return parse(file, FINISHED);
    }

    static boolean isUnfinished(String file) {
        return parse(file, UNFINISHED) != null;
    }

    private static @Nullable ManifestName parse(String file, String suffix) {
        if (!file.endsWith(suffix)) {
            return null;
        }
        Matcher stem = STEM.matcher(file).region(0, file.length() - suffix.length());
        return stem.matches()
                ? new ManifestName(Long.parseLong(stem.group(1)), HexFormat.fromHexDigitsToLong(stem.group(2)))
                : null;
    }

    String file() {
        return stem() + FINISHED;
    }

    /** Its name while it is written. */
    String unfinished() {
        return stem() + UNFINISHED;
    }

    private String stem() {
        return String.format(Locale.ROOT, "%08d-%016x", number, id);
    }
}
