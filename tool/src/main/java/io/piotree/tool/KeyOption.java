package io.piotree.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.StoreOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The key of an encrypted store. It comes in a file, since any user can see a command's arguments. */
final class KeyOption {
    /** Far more than a key and its white space. */
    private static final int LONGEST_FILE = 4096;

    @Option(names = "--key-file", paramLabel = "FILE", description = "For an encrypted store: its key, in hex.")
    @Nullable
    Path file;

    /** The file may be a pipe, and so is read only once. */
    private @Nullable SecretKey key;

    @Nullable
    SecretKey key() throws IOException {
        if (key == null && file != null) {
            key = read(file);
        }
        return key;
    }

    StoreOptions addTo(StoreOptions options) throws IOException {
        SecretKey given = key();
        return given == null ? options : options.withEncryptionKey(given);
    }

    static SecretKey read(Path file) throws IOException {
        if (Files.notExists(file) || Files.isDirectory(file)) {
            throw new RefusedException(file + ": no such file");
        }
        String hex;
        try (InputStream in = Files.newInputStream(file)) {
            hex = new String(in.readNBytes(LONGEST_FILE), UTF_8).replaceAll("[\\s\\x{feff}]", "");
        }
        if (!hex.matches("(\\p{XDigit}{16}){2,4}")) {
            throw new RefusedException(file + " holds no key: that is 32, 48 or 64 hex digits, and nothing else");
        }
        return new SecretKeySpec(HexFormat.of().parseHex(hex), "AES");
    }
}
