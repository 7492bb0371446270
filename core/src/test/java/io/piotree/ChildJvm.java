package io.piotree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A test's main class, running in a process of its own. */
final class ChildJvm implements AutoCloseable {
    /** The options for a JVM in which JNA finds no library to load. */
    static final List<String> NO_JNA = List.of("-Djna.nosys=true", "-Djna.nounpack=true", "-Djna.noclasspath=true");

    private final Process process;
    private final BufferedReader output;

    ChildJvm(Path javaHome, List<String> jvmOptions, Class<?> main, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(javaHome.resolve("bin/java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m"));
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(main.getName());
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        output = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8));
    }

    ChildJvm(List<String> jvmOptions, Class<?> main, Object... arguments) throws IOException {
        this(Path.of(System.getProperty("java.home")), jvmOptions, main, arguments);
    }

    /** Null once the process has ended. */
    String readLine() throws IOException {
        return output.readLine();
    }

    /** Waits for the process to succeed, and returns what it printed. */
    String finish() throws InterruptedException {
        String printed = output.lines().collect(Collectors.joining("\n"));
        assertThat(process.waitFor()).as(printed).isZero();
        return printed;
    }

    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** SIGKILL. What it had printed can still be read. */
    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    @Override
    public void close() throws IOException {
        kill();
        output.close();
    }
}
