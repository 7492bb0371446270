package io.piotree.jmh.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkloadTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 1000, 1024, 4097})
    void everyEntryIsPutOnceAndKeysAscendWithRank(int entries) {
        Dataset data = new Dataset(entries, 8, 8);
        assertThat(IntStream.range(0, entries).map(data::shuffled).sorted().toArray())
                .isEqualTo(IntStream.range(0, entries).toArray());
        List<byte[]> keys = IntStream.range(0, entries)
                .mapToObj(rank -> data.key(rank, data.newKey()))
                .toList();
        assertThat(keys).isSortedAccordingTo(Arrays::compareUnsigned);
        assertThat(keys.stream().map(ByteBuffer::wrap).distinct().count()).isEqualTo(entries);
    }

    @Test
    void theOrderOfPutsHasNoLocality() {
        int entries = 100_000;
        Dataset data = new Dataset(entries, 16, 100);
        double meanJump = IntStream.range(1, entries)
                .map(index -> Math.abs(data.shuffled(index) - data.shuffled(index - 1)))
                .average()
                .orElseThrow();
        assertThat(meanJump / entries).isCloseTo(1.0 / 3, within(0.01));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChangeToAnyByteIsNoticed(boolean documents) {
        Dataset data = documents ? Dataset.ofDocuments(1000) : new Dataset(1000, 13, 100);
        byte[] key = data.key(7, data.newKey());
        byte[] value = data.value(7, (byte) 0, data.newValue());
        assertThat(data.isEntry(7, (byte) 0, key, value)).isTrue();
        assertThat(data.isEntry(7, (byte) 1, key, value)).isFalse();
        for (byte[] bytes : List.of(key, value)) {
            for (int at = 0; at < bytes.length; at++) {
                bytes[at] ^= 1;
                assertThat(data.isEntry(7, (byte) 0, key, value)).isFalse();
                bytes[at] ^= 1;
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {500, 200_000})
    void zipfFollowsItsLaw(int size) {
        int samples = 1_000_000;
        Zipf zipf = new Zipf(size);
        SplittableRandom random = new SplittableRandom(1);
        int[] counts = new int[size];
        for (int i = 0; i < samples; i++) {
            counts[zipf.next(random)]++;
        }
        Arrays.sort(counts);
        for (int top : new int[] {1, 10, 100, size / 50}) {
            double share = (double) Arrays.stream(counts, size - top, size).sum() / samples;
            assertThat(share).isCloseTo(weight(top) / weight(size), within(0.005));
        }
    }

    private static double weight(int places) {
        return IntStream.rangeClosed(1, places)
                .mapToDouble(place -> Math.pow(place, -0.99))
                .sum();
    }
}
