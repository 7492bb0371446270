package io.piotree.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Entries as text. */
final class Entries {
    private Entries() {}

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static Bytes key(String text) {
        return Bytes.wrap(bytes(text));
    }

    static Map<String, String> of(KeyValueStore<Bytes, byte[]> store) {
        Map<String, String> entries = new TreeMap<>();
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            all.forEachRemaining(
                    entry -> entries.put(new String(entry.key.get(), UTF_8), new String(entry.value, UTF_8)));
        }
        return entries;
    }
}
