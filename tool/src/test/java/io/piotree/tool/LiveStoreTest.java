package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.PioStore;
import io.piotree.WriteBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands that read, on a store whose service is writing. */
@Timeout(120)
class LiveStoreTest {
    private static final int KEYS = 3000;

    @TempDir
    Path temp;

    @Test
    void eachSeesOneMomentOfIt() throws IOException {
        Path store = temp.resolve("store");
        AtomicBoolean done = new AtomicBoolean();
        try (PioStore service = PioStore.open(store, Stores.OPTIONS.withOpqSize(32 << 10))) {
            LongStream.range(0, KEYS).forEach(step -> write(service, step));
            service.sync();
            CompletableFuture<Void> writing =
                    CompletableFuture.runAsync(() -> LongStream.iterate(KEYS, step -> !done.get(), step -> step + 1)
                            .forEach(step -> write(service, step)));
            try {
                for (int round = 0; round < 3; round++) {
                    read(store, Files.createDirectory(temp.resolve("round " + round)));
                }
            } finally {
                done.set(true);
                writing.join();
            }
            service.verify();
        }
    }

    private static void read(Path store, Path copies) {
        assertThat(tool("info", store).output()).contains("left", "right");
        assertThat(tool("verify", store).output()).contains("No damage in 2 trees");
        assertThat(Long.parseLong(tool("get", store, "left", "7").output().strip()) % KEYS)
                .isEqualTo(7);
        assertThat(tool("scan", store, "right").output().lines()).hasSize(KEYS);
        tool("dump", store, copies.resolve("dump")).output();
        tool("load", copies.resolve("loaded"), copies.resolve("dump")).output();
        tool("backup", store, copies.resolve("backup")).output();
        for (String copy : List.of("loaded", "backup")) {
            assertThat(tool("scan", copies.resolve(copy), "left").output())
                    .hasLineCount(KEYS)
                    .isEqualTo(tool("scan", copies.resolve(copy), "right").output());
        }
    }

    private static void write(PioStore store, long step) {
        byte[] key = Long.toString(step % KEYS).getBytes(UTF_8);
        byte[] value = Long.toString(step).getBytes(UTF_8);
        store.write(new WriteBatch().put(store.tree("left"), key, value).put(store.tree("right"), key, value));
    }
}
