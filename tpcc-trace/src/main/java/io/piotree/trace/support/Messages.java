package io.piotree.trace.support;

import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Makes text fit to print. */
public final class Messages {
    private static final Pattern HIDDEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}&&[^ ]]");

    private Messages() {}

    public static void complain(PrintWriter err, String message) {
        err.println("tpcc-trace: " + printable(message));
    }

    /** Spells out control and invisible characters, so that the user's text can neither drive a terminal nor hide. */
    public static String printable(String text) {
        return HIDDEN.matcher(text.replace("\t", "\\t"))
                .replaceAll(found ->
                        String.format(Locale.ROOT, "\\\\u%04x", found.group().codePointAt(0)));
    }

    /** Some of the JDK's exceptions give only a path, or nothing. */
    public static String describe(Throwable e) {
        if (e instanceof AccessDeniedException) {
            return e.getMessage() + ": permission denied";
        } else if (e instanceof NoSuchFileException) {
            return e.getMessage() + ": no such file or directory";
        }
        return e.getMessage() == null ? e.toString() : e.getMessage();
    }
}
