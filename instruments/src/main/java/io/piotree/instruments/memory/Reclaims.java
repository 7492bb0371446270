package io.piotree.instruments.memory;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps a measurement of a store that lives in spare memory warm. Some virtual machines empty that memory every few
 * seconds, whether or not they are short of it, and would otherwise decide which store meets a cold cache.
 */
public final class Reclaims {
    private static final Path COUNTS = Path.of("/proc/vmstat");
    private static final int TRIES = 3;

    private final Runnable warm;
    private long warmAt = -1;

    /** The action brings the whole store into memory. */
    public Reclaims(Runnable warm) {
        this.warm = warm;
    }

    /** Warms the store if the kernel has taken pages since the last time, and repeats a turn in which it took any. */
    public <T> T undisturbed(Supplier<T> turn) {
        for (int tries = 1; ; tries++) {
            for (int warmings = 0; warmings < TRIES && warmAt != pagesTaken(); warmings++) {
                warmAt = pagesTaken();
                warm.run();
            }
            T result = turn.get();
            if (warmAt == pagesTaken() || tries == TRIES) {
                return result;
            }
        }
    }

    /** Brings the files beneath a directory into the page cache. Their store may delete some meanwhile. */
    public static void readFiles(Path directory) {
        for (File file : requireNonNullElse(directory.toFile().listFiles(), new File[0])) {
            if (file.isDirectory()) {
                readFiles(file.toPath());
                continue;
            }
            try (InputStream bytes = Files.newInputStream(file.toPath())) {
                bytes.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                if (file.exists()) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }

    private static long pagesTaken() {
        if (!Files.exists(COUNTS)) {
            return 0;
        }
        try (Stream<String> lines = Files.lines(COUNTS)) {
            return lines.filter(line -> line.startsWith("pgsteal_"))
                    .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(' ') + 1)))
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
