package io.piotree.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Another JVM on the tests' class path, spoken to in lines. Closing it is SIGKILL. */
final class ChildJvm implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;
    private final Writer input;

    ChildJvm(Path errors, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--class-path=" + System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.appendTo(errors.toFile()))
                .start();
        output = process.inputReader(UTF_8);
        input = process.outputWriter(UTF_8);
    }

    /** The tests' class path, less the jars that have any of these in their paths. */
    static String classPathWithout(String... parts) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> Stream.of(parts).noneMatch(entry::contains))
                .collect(Collectors.joining(File.pathSeparator));
    }

    String readLine() throws IOException {
        String line = output.readLine();
        assertThat(line).as("a line from the child, which has ended").isNotNull();
        return line;
    }

    String ask(String command) throws IOException {
        input.write(command + "\n");
        input.flush();
        return readLine();
    }

    /** Ends its input, and waits for it to finish by itself. */
    void stop() throws IOException, InterruptedException {
        input.close();
        assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
        assertThat(process.exitValue()).isZero();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
