package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeysTest {
    private static final String HEX = "00112233445566778899aabbccddeeff".repeat(2);

    @TempDir
    Path temp;

    private Path key;
    private Path store;

    @BeforeEach
    void loadAnEncryptedStore() throws IOException {
        key = Files.writeString(temp.resolve("key"), HEX + "\n");
        store = temp.resolve("store");
        tool("load", store, Files.writeString(temp.resolve("dump"), Stores.SMALL_DUMP), "--key-file", key)
                .output();
    }

    @Test
    void everyCopyThatIsAStoreIsEncryptedToo() {
        tool("compact", store, "--key-file", key).output();
        for (String command : List.of("backup", "salvage")) {
            Path copy = temp.resolve(command);
            tool(command, store, copy).assertRefused("no key was given");
            tool(command, store, copy, "--key-file", key).output();
            tool("dump", copy).assertRefused("no key was given");
            assertThat(tool("dump", copy, "--key-file", key).output()).isEqualTo(Stores.SMALL_DUMP);
        }
    }

    @Test
    void theKeyCanBeChanged() throws IOException {
        Path next = Files.writeString(temp.resolve("next"), "ab".repeat(16));
        tool("change-key", store, next).assertRefused("--key-file");
        tool("change-key", store, next, "--key-file", next).assertRefused("another key");
        tool("change-key", store, next, "--key-file", key).output();

        tool("verify", store, "--key-file", key).assertRefused("another key");
        assertThat(tool("dump", store, "--key-file", next).output()).isEqualTo(Stores.SMALL_DUMP);
    }

    @Test
    void aKeyFileIsReadHoweverItWasSaved() throws IOException {
        for (String text : List.of(
                HEX,
                HEX.toUpperCase(Locale.ROOT) + "\r\n",
                "\ufeff" + HEX,
                "\n " + HEX.replaceAll("..", "$0 ") + "\n\n")) {
            assertThat(tool("dump", store, "--key-file", Files.writeString(key, text))
                            .output())
                    .isEqualTo(Stores.SMALL_DUMP);
        }
        for (String text : List.of("", "a password", HEX.substring(1), HEX + HEX, "key=" + HEX)) {
            tool("dump", store, "--key-file", Files.writeString(key, text)).assertRefused("hex digits");
        }
        tool("dump", store, "--key-file", temp.resolve("absent")).assertRefused("no such file");
    }
}
