package io.piotree.engine.backup;

import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * A file of pieces, as one generation uses it.
 *
 * @param live the bytes of that generation's pieces
 */
record Pack(long length, long live) {
    private static final Pattern NAME = Pattern.compile("[0-7][0-9a-f]{15}\\.pack");

    static String nameOf(long id) {
        return HexFormat.of().toHexDigits(id) + ".pack";
    }

    static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    /** Whether most of it would be kept for nothing. */
    boolean isSparse() {
        return live < length / 2;
    }
}
