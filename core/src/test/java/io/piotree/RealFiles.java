package io.piotree;

import io.piotree.io.Backend;
import io.piotree.io.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Helps tests that use the real file system. */
final class RealFiles {
    private RealFiles() {}

    /** Whether this machine allows the backend; containers often deny io_uring. */
    static boolean isAvailable(IoBackend backend) throws IOException {
        return backend == IoBackend.AUTO || Machine.allows(Backend.valueOf(backend.name()));
    }

    /** Each file's name, with its time of change and a checksum of its contents. */
    static Map<String, String> fingerprint(Path directory) throws IOException {
        Map<String, String> files = new TreeMap<>();
        for (Path file : list(directory)) {
            int contents = Arrays.hashCode(Files.readAllBytes(file));
            files.put(file.getFileName().toString(), Files.getLastModifiedTime(file) + " " + contents);
        }
        return files;
    }

    static long size(Path directory) throws IOException {
        long bytes = 0;
        for (Path file : list(directory)) {
            bytes += Files.size(file);
        }
        return bytes;
    }

    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }

    /** Whether the command is installed, and succeeds. */
    static boolean run(String... command) throws InterruptedException {
        try {
            return new ProcessBuilder(command)
                            .redirectErrorStream(true)
                            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    static void delete(Path directory) throws IOException {
        for (Path file : list(directory)) {
            Files.delete(file);
        }
        Files.delete(directory);
    }

    static long residentBytes() throws IOException {
        return 1024
                * Long.parseLong(
                        Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    }
}
