package io.piotree.trace.support;

import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;

/** Makes text fit to print. */
public final class Messages {
    private Messages() {}

    public static void complain(PrintWriter err, String message) {
        err.println("tpcc-trace: " + printable(message));
    }

    /** Spells out control and invisible characters, so that the user's text can neither drive a terminal nor hide. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().forEach(point -> {
            if (point == '\t') {
                shown.append("\\t");
            } else if (Character.isISOControl(point)
                    || Character.getType(point) == Character.FORMAT
                    || (Character.isSpaceChar(point) && point != ' ')) {
                shown.append(String.format(Locale.ROOT, "\\u%04x", point));
            } else {
                shown.appendCodePoint(point);
            }
        });
        return shown.toString();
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
