package io.piotree.entry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class BoundsTest {
    private static final byte[] ALPHABET = {0, 1, 2, 0x7f, (byte) 0x80, (byte) 0xfe, (byte) 0xff};

    @Test
    void everyKeyWithinThemHasTheSharedPrefix() {
        List<byte[]> ends = keys(2);
        List<byte[]> keys = keys(3);
        for (byte[] low : ends) {
            for (int i = 0; i <= ends.size(); i++) {
                Bounds bounds = new Bounds(low, i == ends.size() ? null : ends.get(i), false);
                int shared = bounds.sharedPrefix();
                assertThat(keys.stream().filter(bounds::contains))
                        .allMatch(key -> key.length >= shared && Arrays.equals(key, 0, shared, low, 0, shared));
            }
        }
    }

    @Test
    void thatOfAPrefixOrOfOneKeyIsAllOfIt() {
        byte[] key = {7, (byte) 0xff, (byte) 0xff};
        assertThat(new Bounds(key, new byte[] {8}, false).sharedPrefix()).isEqualTo(3);
        assertThat(new Bounds(key, Keys.after(key), true).sharedPrefix()).isEqualTo(3);
        assertThat(new Bounds(new byte[] {7, 0x7f}, new byte[] {7, (byte) 0x80}, false).sharedPrefix())
                .isEqualTo(2);
    }

    private static List<byte[]> keys(int longest) {
        List<byte[]> keys = new ArrayList<>(List.of(Keys.LEAST));
        for (int i = 0; keys.get(i).length < longest; i++) {
            for (byte last : ALPHABET) {
                byte[] key = Keys.after(keys.get(i));
                key[key.length - 1] = last;
                keys.add(key);
            }
        }
        return keys;
    }
}
