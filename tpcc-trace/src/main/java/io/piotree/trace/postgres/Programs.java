package io.piotree.trace.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.trace.support.FailureException;
import java.io.IOException;
import java.util.List;

/** Runs other programs, never through a shell. */
final class Programs {
    private static final int MAX_QUOTED_LINES = 6;

    private Programs() {}

    /** A builder whose program is deaf to the user's own PostgreSQL settings, and speaks English. */
    static ProcessBuilder builder(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().put("LC_ALL", "C");
        return builder;
    }

    /**
     * Returns what it printed. A failure's message starts with {@code failure}, and ends with the advice.
     */
    static String run(ProcessBuilder builder, String failure, String advice) {
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.onExit().join().exitValue() != 0) {
                throw new FailureException(failure + " (" + lastLines(output) + ")" + advice);
            }
            return output;
        } catch (IOException e) {
            throw new FailureException(
                    failure + " (cannot run " + builder.command().get(0) + ")" + advice, e);
        }
    }

    static String lastLines(String output) {
        List<String> lines = output.lines().filter(line -> !line.isBlank()).toList();
        return String.join(" / ", lines.subList(Math.max(0, lines.size() - MAX_QUOTED_LINES), lines.size()));
    }
}
