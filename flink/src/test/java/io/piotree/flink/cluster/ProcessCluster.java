package io.piotree.flink.cluster;

import io.piotree.flink.Clusters;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/**
 * A job manager and task managers, each a process of its own. Their class path is as a distribution's {@code lib} would
 * be: Flink, and our jar with its dependencies. It has no RocksDB, and none of the tests' classes.
 */
final class ProcessCluster implements AutoCloseable {
    final RestClusterClient<String> client;

    private final Path directory;
    private final List<Process> processes = new ArrayList<>();

    ProcessCluster(Path directory, Map<String, String> settings) throws Exception {
        this.directory = directory;
        Configuration all = Clusters.onLoopback(directory);
        int rest = freePort();
        all.set(RestOptions.PORT, rest)
                .set(RestOptions.BIND_PORT, String.valueOf(rest))
                .set(JobManagerOptions.PORT, freePort());
        all.addAll(Configuration.fromMap(settings));
        // What the distribution's scripts would work out.
        all.setString("taskmanager.cpu.cores", "1");
        Map.of(
                        "task.heap.size",
                        128,
                        "task.off-heap.size",
                        0,
                        "framework.heap.size",
                        128,
                        "framework.off-heap.size",
                        128,
                        "network.min",
                        32,
                        "network.max",
                        32,
                        "managed.size",
                        16,
                        "jvm-metaspace.size",
                        256,
                        "jvm-overhead.min",
                        192,
                        "jvm-overhead.max",
                        192)
                .forEach((part, mebibytes) -> all.setString("taskmanager.memory." + part, mebibytes + "m"));
        Files.write(directory.resolve("config.yaml"), ConfigurationUtils.convertConfigToWritableLines(all, true));
        client = new RestClusterClient<>(
                all.set(RestOptions.RETRY_DELAY, Duration.ofMillis(300)).set(RestOptions.RETRY_MAX_ATTEMPTS, 300),
                "cluster");
        start(StandaloneSessionClusterEntrypoint.class);
    }

    Process startTaskManager() throws IOException {
        return start(TaskManagerRunner.class);
    }

    /** All that the processes have printed, which is errors only. */
    String output() throws IOException {
        return Files.readString(directory.resolve("output"));
    }

    private Process start(Class<?> main) throws IOException {
        Stream<String> flink = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(path -> path.endsWith(".jar")
                        && !Path.of(path)
                                .getFileName()
                                .toString()
                                .matches("(piotree|jna|zstd|frocksdb|forst|flink-statebackend).*|.*-tests.jar"));
        String classPath = Stream.concat(Stream.of(System.getProperty("lib.jar")), flink)
                .collect(Collectors.joining(File.pathSeparator));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:MaxDirectMemorySize=160m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        classPath,
                        main.getName(),
                        "--configDir",
                        directory.toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("output").toFile()))
                .start();
        processes.add(process);
        return process;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Override
    public void close() {
        client.close();
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
