package io.piotree.cipher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class DataKeyTest {
    private static final SecretKey KEY = new SecretKeySpec(new byte[32], "AES");
    private static final byte[] TEXT = "what a caller wrote".getBytes(UTF_8);

    @Test
    void aMessageIsWhatTheFormatSays() throws Exception {
        Encryption encryption = Encryption.fresh(KEY);
        encryption.encrypt(TEXT);
        byte[] message = encryption.encrypt(TEXT);
        byte[] wrapped = encryption.wrappedKey();

        Cipher aes = Cipher.getInstance("AES/GCM/NoPadding");
        aes.init(Cipher.DECRYPT_MODE, KEY, new GCMParameterSpec(128, wrapped, 0, 12));
        Mac hmac = Mac.getInstance("HmacSHA256");
        hmac.init(new SecretKeySpec(aes.doFinal(wrapped, 12, 48), "HmacSHA256"));
        hmac.update(message, 0, 12);
        SecretKey subkey = new SecretKeySpec(hmac.doFinal(new byte[] {1}), "AES");
        aes.init(Cipher.DECRYPT_MODE, subkey, new GCMParameterSpec(128, Arrays.copyOf(new byte[] {1}, 12)));

        assertThat(aes.doFinal(message, 16, message.length - 16)).isEqualTo(TEXT);
    }

    /** Each unwrapping stands for an open after a crash, of a restored store or of a copy. */
    @Test
    void noTwoMessagesShareAKeyAndANonce() throws IOException {
        Encryption first = Encryption.fresh(KEY);
        Set<String> starts = new HashSet<>();
        for (int open = 0; open < 50; open++) {
            Encryption again =
                    open % 2 == 0 ? Encryption.unwrap(first.wrappedKey(), KEY, Path.of("")) : first.under(KEY);
            for (int i = 0; i < 50; i++) {
                byte[] message = again.encrypt(TEXT);
                assertThat(starts.add(HexFormat.of().formatHex(message, 0, 16))).isTrue();
                assertThat(first.decrypt(message)).isEqualTo(TEXT);
            }
        }
    }

    @Test
    void threadsThatUseUpASaltGetAnother() {
        Subkeys subkeys = new Subkeys(new byte[32], new SecureRandom(), 7);
        List<Subkeys.Fresh> all =
                Stream.generate(subkeys::next).parallel().limit(5000).toList();

        assertThat(all)
                .allMatch(fresh -> fresh.count() < 7
                        && subkeys.at(fresh.subkey().salt(), 0)
                                .equals(fresh.subkey().key()));
        assertThat(all.stream()
                        .map(fresh -> List.of(fresh.subkey().key(), fresh.count()))
                        .distinct()
                        .count())
                .isEqualTo(5000);
    }

    @Test
    void anyChangeToAMessageIsFound() {
        Encryption encryption = Encryption.fresh(KEY);
        byte[] message = encryption.encrypt(TEXT);
        for (int i = 0; i < message.length; i++) {
            byte[] changed = message.clone();
            changed[i] ^= 1;
            assertThat(encryption.decrypt(changed)).isNull();
            assertThat(encryption.decrypt(Arrays.copyOf(message, i))).isNull();
        }
        assertThat(encryption.decrypt(1, message, 0, message.length, new byte[TEXT.length], 0))
                .isFalse();
        assertThat(Encryption.fresh(KEY).decrypt(message)).isNull();
        assertThat(encryption.decrypt(message)).isEqualTo(TEXT);
    }
}
