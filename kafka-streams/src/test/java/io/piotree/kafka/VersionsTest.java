package io.piotree.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.KeyRange;
import io.piotree.PioStore;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The versioned store against a model that forgets nothing, with many deletes and much disorder. */
class VersionsTest {
    private static final long RETENTION = 300_000;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyAnswerWithinTheRetentionIsTheModelsAndTheRestIsGone(long seed, @TempDir Path directory) {
        Random random = new Random(seed);
        VersionedBytesStore store = (VersionedBytesStore) new TaskContext(directory, Map.of())
                .open(PioStores.persistentVersionedKeyValueStore("s", Duration.ofMillis(RETENTION)));
        Map<Bytes, NavigableMap<Long, Optional<String>>> model = new HashMap<>();
        long now = RETENTION;
        for (int step = 0; step < 20_000; step++) {
            Bytes key = Entries.key("k" + random.nextInt(40));
            NavigableMap<Long, Optional<String>> versions = model.computeIfAbsent(key, absent -> new TreeMap<>());
            long time = now + 1000L * (random.nextBoolean() ? random.nextInt(4) : -random.nextInt(301));
            Optional<String> value = random.nextInt(5) < 2 ? Optional.empty() : Optional.of("v" + step);

            assertThat(store.put(key, value.map(Entries::bytes).orElse(null), time))
                    .as("step %d", step)
                    .isEqualTo(requireNonNullElse(versions.higherKey(time), -1L));
            versions.put(time, value);
            now = Math.max(now, time);

            long asked = now - random.nextInt((int) RETENTION);
            Map.Entry<Long, Optional<String>> then = versions.floorEntry(asked);
            byte[] found = store.get(key, asked);
            assertThat(
                            found == null
                                    ? null
                                    : ByteBuffer.wrap(found).getLong() + new String(found, 8, found.length - 8, UTF_8))
                    .as("step %d", step)
                    .isEqualTo(
                            then == null
                                    ? null
                                    : then.getValue()
                                            .map(text -> then.getKey() + text)
                                            .orElse(null));
        }
        assertThat(store.put(Entries.key("late"), Entries.bytes("v"), now - RETENTION - 1))
                .isEqualTo(Long.MIN_VALUE);
        store.close();
        try (PioStore raw = PioStore.open(directory.resolve("s"))) {
            assertThat(raw.tree("entries").approximateCount(KeyRange.all())).isBetween(40L, 1000L);
        }
    }
}
