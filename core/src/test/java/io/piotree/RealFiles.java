package io.piotree;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Helps tests that use the real file system. */
final class RealFiles {
    private RealFiles() {}

    /** Whether this machine allows the backend; containers often deny io_uring. */
    static boolean isAvailable(IoBackend backend) throws IOException {
        Path directory = Files.createTempDirectory("piotree");
        try {
            PioStore.open(directory, Fixtures.SMALL.withBackend(backend)).close();
            return true;
        } catch (StoreException e) {
            if (!e.getMessage().contains("is unavailable")) {
                throw e;
            }
            return false;
        } finally {
            delete(directory);
        }
    }

    static boolean isOnBlockDevice(Path path) throws IOException {
        return Files.getFileStore(path).name().startsWith("/dev/")
                && Set.of("ext4", "xfs").contains(Files.getFileStore(path).type());
    }

    /** Each file's name, with its time of change and a checksum of its contents. */
    static Map<String, String> fingerprint(Path directory) throws IOException {
        Map<String, String> files = new TreeMap<>();
        for (Path file : list(directory)) {
            // Closing the lock file, even after only reading it, would drop this process's lock.
            int contents = Files.size(file) == 0 ? 0 : Arrays.hashCode(Files.readAllBytes(file));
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
}
