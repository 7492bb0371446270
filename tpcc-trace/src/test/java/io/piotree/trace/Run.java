package io.piotree.trace;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One run of a command, in this JVM. */
public record Run(int status, String out, String err) {
    public static final String ALL_INDEXES = "pio,btree,blink,bftl,fdtree";

    public static Run of(Object... arguments) {
        return piping(new byte[0], arguments);
    }

    public static Run piping(byte[] input, Object... arguments) {
        return run(input, false, Stream.of(arguments));
    }

    public static Run replay(Object... arguments) {
        return run(new byte[0], false, Stream.concat(Stream.of("replay"), Stream.of(arguments)));
    }

    public static Run onTerminal(Object... arguments) {
        return run(new byte[0], true, Stream.of(arguments));
    }

    private static Run run(byte[] input, boolean terminal, Stream<Object> arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Streams streams =
                new Streams(new ByteArrayInputStream(input), new PrintWriter(out), new PrintWriter(err), terminal);
        List<String> words = new ArrayList<>(arguments.map(Object::toString).toList());
        // The tests keep the JIT compiler busy, so each would have them all.
        if (words.indexOf("replay") == 0 && words.stream().noneMatch(word -> word.startsWith("--rehearsals"))) {
            words.add(1, "--rehearsals=0");
        }
        int status = Main.run(streams, words.toArray(String[]::new));
        return new Run(status, out.toString(), err.toString());
    }

    /** Fails if anything follows the one value. */
    public static JsonNode parse(String json) throws IOException {
        return new ObjectMapper()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .readTree(json);
    }

    public JsonNode json() throws IOException {
        assertThat(out).as(err).isNotEmpty();
        return parse(out);
    }

    /** The JSON without what differs between runs. */
    public JsonNode results() throws IOException {
        assertThat(err).isEmpty();
        return assertSucceeded().resultsWhateverItSaid();
    }

    public JsonNode resultsWhateverItSaid() throws IOException {
        return ((ObjectNode) json())
                .remove(List.of("index", "seconds", "backend", "threads", "rehearsals", "memory", "io", "latency_ns"));
    }

    public Run assertSucceeded() {
        assertThat(status).as(err).isEqualTo(ExitStatus.OK);
        return this;
    }

    public void assertRefused(String message) {
        assertThat(err).startsWith("tpcc-trace: ").contains(message);
        assertThat(err.lines()).hasSizeBetween(1, 2);
        assertThat(out).isEmpty();
        assertThat(status).isEqualTo(ExitStatus.BAD_INPUT);
    }
}
