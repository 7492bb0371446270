package io.piotree.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command's standard streams. Results go to {@code out}; complaints and progress go to {@code err}. */
record Streams(InputStream in, OutputStream out, PrintWriter err, Duration progressPeriod) {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}]");

    /** Prints one line, with tabs between its fields. */
    void println(String... fields) throws IOException {
        for (int i = 0; i < fields.length; i++) {
            out.write(printable(fields[i]).getBytes(UTF_8));
            out.write(i + 1 < fields.length ? '\t' : '\n');
        }
    }

    void complain(String message) {
        err.println("piotree-tool: " + printable(message));
        err.flush();
    }

    /** Messages quote paths, arguments and names from the store, any of which could otherwise drive a terminal. */
    private static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(Notation.name(found.group())));
    }
}
