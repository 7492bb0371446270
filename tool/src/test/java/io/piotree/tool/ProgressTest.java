package io.piotree.tool;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ProgressTest {
    @Test
    @Timeout(120) // Only so that a failure does not hang.
    void longWorkReportsAndKeepsThatOutOfItsOutput(@TempDir Path store) throws Exception {
        PipedOutputStream feed = new PipedOutputStream();
        PipedReader err = new PipedReader(1 << 20);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Streams streams = new Streams(
                new PipedInputStream(feed), out, new PrintWriter(new PipedWriter(err)), Duration.ofMillis(10));
        CompletableFuture<Integer> status =
                CompletableFuture.supplyAsync(() -> Main.run(streams, "load", store.toString()));

        // The load cannot end while its input is open.
        feed.write(Stores.SMALL_DUMP.getBytes(US_ASCII));
        feed.flush();
        assertThat(new BufferedReader(err).lines().anyMatch(line -> line.matches("\\d+ s: loaded 4 entries")))
                .isTrue();
        feed.close();
        assertThat(status.get()).isEqualTo(ExitStatus.OK);
        assertThat(out.toString(US_ASCII)).isEqualTo("Loaded 4 entries in 2 trees.\n");
    }
}
