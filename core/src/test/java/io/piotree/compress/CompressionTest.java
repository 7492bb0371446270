package io.piotree.compress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.zip.DataFormatException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class CompressionTest {
    @Test
    void whatIsCompressedInflatesToTheSameAndIsAnEighthShorter() throws DataFormatException {
        int compressed = 0;
        for (long seed = 0; seed < 300; seed++) {
            byte[] bytes = sample(new SplittableRandom(seed), 16);
            byte[] stored = Compression.compress(bytes, 0, bytes.length);
            if (stored != null) {
                compressed++;
                assertThat(stored.length).isLessThanOrEqualTo(bytes.length - bytes.length / 8);
                assertThat(Compression.inflate(stored)).isEqualTo(bytes);
            }
        }
        assertThat(compressed).isBetween(100, 290);
    }

    @ParameterizedTest
    @ValueSource(ints = {-3, 1, 3, 9})
    void theDecoderInJavaReadsWhateverTheLibraryWrites(int level) throws DataFormatException {
        for (long seed = 0; seed < 400; seed++) {
            byte[] bytes = sample(new SplittableRandom(seed), seed % 10 == 0 ? 20 : 15);
            byte[] frame = Zstd.compress(bytes, level);
            byte[] inflated = new byte[bytes.length];

            assertThat(FrameDecoder.inflate(frame, frame.length, inflated)).isEqualTo(bytes.length);
            assertThat(Arrays.mismatch(inflated, bytes)).as("seed %d", seed).isEqualTo(-1);
        }
    }

    @Test
    void aDamagedFrameIsRefusedOrInflatedByBothDecodersAndHarmsNeither() {
        int[] refused = new int[2];
        for (long seed = 0; seed < 5000; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            byte[] bytes = sample(random, 12);
            byte[] frame = Zstd.compress(bytes, 1);
            frame[random.nextInt(frame.length)] ^= (byte) (1 + random.nextInt(255));
            for (int decoder = 0; decoder < refused.length; decoder++) {
                try {
                    int length = decoder == 0
                            ? FrameDecoder.inflate(frame, frame.length, bytes)
                            : NativeZstd.inflate(frame, frame.length, bytes);
                    assertThat(length).isBetween(0, bytes.length);
                } catch (DataFormatException e) {
                    refused[decoder]++;
                }
            }
        }
        assertThat(Arrays.stream(refused).min().orElseThrow()).isGreaterThan(1000);
    }

    /** Stretches of noise from alphabets of all sizes, of words, of one byte, and of what came before. */
    private static byte[] sample(SplittableRandom random, int largestLog) {
        byte[] bytes = new byte[random.nextInt(1 << random.nextInt(largestLog / 2, largestLog))];
        int kinds = random.nextInt(1, 5);
        int alphabet = 1 << random.nextInt(1, 11);
        for (int at = 0; at < bytes.length; ) {
            int end = Math.min(bytes.length, at + 1 + random.nextInt(1 << random.nextInt(2, largestLog - 2)));
            int kind = at == 0 ? 0 : random.nextInt(kinds);
            int back = 1 + random.nextInt(Math.max(1, at));
            byte[] word = ("{\"count\":" + random.nextInt(alphabet) + "}").getBytes(UTF_8);
            for (int i = 0; at < end; at++, i++) {
                bytes[at] = switch (kind) {
                    case 0 -> (byte) random.nextInt(1 + random.nextInt(alphabet));
                    case 1 -> bytes[at - back];
                    case 2 -> word[i % word.length];
                    default -> bytes[at - 1];
                };
            }
        }
        return bytes;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noiseCostsFewTriesAndWhatFollowsItIsSoonCompressedAgain(boolean helped) throws DataFormatException {
        Compressor compressor = new Compressor(true, work -> {
            if (helped) {
                new Thread(work).start();
            }
        });
        byte[] noise = new byte[4096];
        new SplittableRandom(1).nextBytes(noise);
        int tries = 0;
        for (int i = 0; i < 1000; i++) {
            tries += compressor.isPaused() ? 0 : 1;
            assertThat(compressor.compress(noise)).isNull();
        }
        assertThat(tries).isLessThan(20);

        List<byte[]> text = IntStream.range(0, 500)
                .mapToObj(i -> (i + " sheep, ").repeat(400).getBytes(UTF_8))
                .toList();
        byte[][] compressed = compressor.compress(text);
        for (int i = 64; i < text.size(); i++) {
            assertThat(Compression.inflate(compressed[i])).isEqualTo(text.get(i));
        }
    }

    @Test
    void aHelperThatHasBegunASegmentIsWaitedFor() {
        byte[] text = "sheep, ".repeat(400).getBytes(UTF_8);
        Thread caller = Thread.currentThread();
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        List<byte[]> segments = new AbstractList<>() {
            @Override
            public int size() {
                return 20;
            }

            @Override
            public byte[] get(int index) {
                if (!caller.equals(Thread.currentThread()) && begun.complete(true)) {
                    LockSupport.parkNanos(100_000_000);
                }
                return text;
            }
        };
        Compressor compressor = new Compressor(true, work -> {
            new Thread(work).start();
            begun.join();
        });
        assertThat(Arrays.asList(compressor.compress(segments))).doesNotContainNull();
    }
}
