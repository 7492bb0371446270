package io.piotree.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.stream.Stream;

/** One run of the tool. Its output is kept as one character a byte. */
record Run(int status, String out, String err) {
    static Run tool(Object... arguments) {
        return withInput("", arguments);
    }

    static Run withInput(String input, Object... arguments) {
        return of(new ByteArrayInputStream(input.getBytes(ISO_8859_1)), new ByteArrayOutputStream(), arguments);
    }

    static Run of(InputStream in, OutputStream out, Object... arguments) {
        StringWriter err = new StringWriter();
        int status = Main.run(
                new Streams(in, out, new PrintWriter(err), Duration.ofDays(1)),
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Run(
                status, out instanceof ByteArrayOutputStream bytes ? bytes.toString(ISO_8859_1) : "", err.toString());
    }

    /** The output of a run that went well. */
    String output() {
        assertThat(err).isEmpty();
        assertThat(status).isEqualTo(ExitStatus.OK);
        return out;
    }

    void assertRefused(String message) {
        assertFails(ExitStatus.REFUSED, message);
        assertThat(out).isEmpty();
    }

    void assertFails(int expected, String message) {
        assertThat(err).startsWith("piotree-tool: ").contains(message);
        assertThat(err.lines()).hasSizeBetween(1, 2);
        assertThat(status).isEqualTo(expected);
    }
}
