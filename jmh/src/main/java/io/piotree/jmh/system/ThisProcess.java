package io.piotree.jmh.system;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** What Linux has counted for this process, over all its threads. */
public final class ThisProcess {
    private ThisProcess() {}

    /** Bytes written directly, and bytes of the page cache that were made dirty. */
    public static long bytesWritten() {
        return number("/proc/self/io", "write_bytes");
    }

    public static long residentBytes() {
        return number("/proc/self/status", "VmRSS") << 10;
    }

    public static long peakResidentBytes() {
        return number("/proc/self/status", "VmHWM") << 10;
    }

    static long number(String file, String name) {
        String text = field(file, name).orElseThrow(() -> new IllegalStateException(file + " has no " + name));
        return Long.parseLong(text.replace(" kB", ""));
    }

    /** The first value of that name in a file of "name: value" lines. */
    static Optional<String> field(String file, String name) {
        try (Stream<String> lines = Files.lines(Path.of(file))) {
            return lines.map(line -> line.split(":", 2))
                    .filter(parts -> parts.length == 2 && parts[0].strip().equals(name))
                    .map(parts -> parts[1].strip())
                    .findFirst();
        } catch (IOException e) {
            throw new UncheckedIOException("the benchmarks need Linux's " + file, e);
        }
    }
}
