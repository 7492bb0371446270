package io.piotree.tool.probe;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;

/** How often each thread of this process has left its core, willingly or not. Empty where there is no /proc. */
record ContextSwitches(Map<Path, Long> byThread) {
    static ContextSwitches now() throws IOException {
        Path tasks = Path.of("/proc/self/task");
        Map<Path, Long> counts = new HashMap<>();
        if (Files.isDirectory(tasks)) {
            try (DirectoryStream<Path> threads = Files.newDirectoryStream(tasks)) {
                threads.forEach(thread -> count(thread, counts));
            }
        }
        return new ContextSwitches(counts);
    }

    private static void count(Path thread, Map<Path, Long> counts) {
        try {
            for (String line : Files.readAllLines(thread.resolve("status"), StandardCharsets.ISO_8859_1)) {
                if (line.startsWith("voluntary_ctxt_switches:") || line.startsWith("nonvoluntary_ctxt_switches:")) {
                    counts.merge(
                            thread,
                            Long.parseLong(line.substring(line.indexOf(':') + 1).trim()),
                            Long::sum);
                }
            }
        } catch (IOException ended) {
            // The kernel's workers and the compiler's threads come and go.
        }
    }

    /** The switches for each of so many requests. */
    OptionalDouble since(ContextSwitches before, long requests) {
        long switches = byThread.entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.byThread.getOrDefault(thread.getKey(), 0L))
                .sum();
        return byThread.isEmpty() ? OptionalDouble.empty() : OptionalDouble.of((double) switches / requests);
    }
}
