package io.piotree.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

final class Directories {
    private record Seen(Path path, long length, long modified) {
        Seen(Path path) {
            this(path, path.toFile().length(), path.toFile().lastModified());
        }
    }

    private Directories() {}

    /** Of stores that are open and idle, this makes what a kill would leave. */
    static void copy(Path from, Path to) throws IOException {
        for (Seen file : list(from)) {
            Files.copy(file.path(), to.resolve(from.relativize(file.path())));
        }
    }

    /** The same, of stores that Kafka keeps opening again. No kill leaves a copy of files that changed meanwhile. */
    static void copyWhenStill(Path from, Path to) throws Throwable {
        Eventually.holds(() -> {
            Utils.delete(to.toFile());
            try {
                List<Seen> before = list(from);
                copy(from, to);
                assertThat(list(from)).isEqualTo(before);
            } catch (NoSuchFileException | UncheckedIOException e) {
                throw new AssertionError("a file went while it was copied", e);
            }
        });
    }

    private static List<Seen> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.sorted().map(Seen::new).toList();
        }
    }
}
