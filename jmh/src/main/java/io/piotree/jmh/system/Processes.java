package io.piotree.jmh.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.Uncheck;

/** Child processes. */
public final class Processes {
    /** The two flags that lmdbjava needs. */
    public static final String OPEN_NIO = "--add-opens=java.base/java.nio=ALL-UNNAMED";

    public static final String OPEN_CHANNELS = "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED";

    /** Keeps newer JVMs from warning about JNA and JNI. */
    public static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private Processes() {}

    /** A JVM like this one, on the same class path, with the flags that the stores need. */
    public static ProcessBuilder java(List<String> flags, Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(OPEN_NIO, OPEN_CHANNELS, NATIVE_ACCESS));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** Runs the process to its end and returns all that it printed. If it fails, so does this, quoting it. */
    public static String output(String name, ProcessBuilder builder) {
        Process process = Uncheck.get(builder.redirectErrorStream(true)::start);
        String output = new String(Uncheck.get(process.getInputStream()::readAllBytes), UTF_8);
        int status = await(process);
        if (status != 0) {
            throw new IllegalStateException(name + " ended with status " + status + ":\n" + output.strip());
        }
        return output;
    }

    /** The exit status. */
    public static int await(Process process) {
        return process.onExit().join().exitValue();
    }

    /** Kills what this JVM has started, and what that has started, and waits for its own children to go. */
    public static void killDescendants() {
        List<ProcessHandle> children = ProcessHandle.current().children().toList();
        ProcessHandle.current().descendants().toList().forEach(ProcessHandle::destroyForcibly);
        children.forEach(child -> child.onExit().join());
    }
}
