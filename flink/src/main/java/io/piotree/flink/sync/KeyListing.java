package io.piotree.flink.sync;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.Snapshot;
import io.piotree.flink.checkpoint.Subtask;
import io.piotree.flink.state.States;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.jspecify.annotations.Nullable;

/** Lists the keys of some states as they were when this was made. It gives one stream, which must be closed. */
final class KeyListing<K, N> {
    /** A key and a namespace, and the start of a stored key that they make up. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Parsed<K, N>(K key, N namespace, byte[] prefix) {}

    private final Subtask<K> subtask;
    private final List<States.Registered<N, ?>> states = new ArrayList<>();
    private final Snapshot snapshot;
    private final SerializedCompositeKeyBuilder<K> builder;

    KeyListing(Subtask<K> subtask, List<String> names) {
        this.subtask = subtask;
        for (String name : names) {
            States.Registered<N, ?> state = subtask.states().find(name);
            if (state != null) {
                states.add(state);
            }
        }
        this.builder = subtask.groups().keyBuilder(subtask.keySerializer());
        this.snapshot = subtask.store().snapshot();
    }

    /** Each once, however many of the states have it. */
    Stream<K> keysIn(N namespace) {
        // Unlike flatMap, this stays lazy under an iterator.
        return IntStream.range(0, states.size())
                .mapToObj(index -> entriesOf(states.get(index))
                        .filter(entry -> entry.namespace().equals(namespace))
                        .filter(entry -> !isInEarlier(index, entry))
                        .map(Parsed::key))
                .reduce(Stream.empty(), Stream::concat)
                .onClose(snapshot::close);
    }

    Stream<Tuple2<K, N>> keysAndNamespaces() {
        Stream<Parsed<K, N>> entries = states.isEmpty() ? Stream.empty() : entriesOf(states.get(0));
        return entries.map(entry -> Tuple2.of(entry.key(), entry.namespace())).onClose(snapshot::close);
    }

    private boolean isInEarlier(int index, Parsed<K, N> entry) {
        for (States.Registered<N, ?> earlier : states.subList(0, index)) {
            builder.setKeyAndKeyGroup(
                    entry.key(),
                    CompositeKeySerializationUtils.extractKeyGroup(
                            subtask.groups().prefixBytes(), entry.prefix()));
            KeyRange keys =
                    KeyRange.prefix(builder.buildCompositeKeyNamespace(entry.namespace(), earlier.namespaces()));
            try (Cursor cursor = earlier.table().in(snapshot).scan(keys)) {
                if (cursor.next()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** One for each key and namespace, though a map or a long list has many. */
    private Stream<Parsed<K, N>> entriesOf(States.Registered<N, ?> state) {
        Cursor cursor = state.table().in(snapshot).scan(KeyRange.all());
        return Stream.iterate(next(cursor, null, state), Objects::nonNull, last -> next(cursor, last.prefix(), state))
                .onClose(cursor::close);
    }

    private @Nullable Parsed<K, N> next(Cursor cursor, byte @Nullable [] last, States.Registered<N, ?> state) {
        while (cursor.next()) {
            byte[] key = cursor.key();
            if (last == null || Arrays.mismatch(key, last) < last.length) {
                return parse(key, state.namespaces());
            }
        }
        return null;
    }

    private Parsed<K, N> parse(byte[] stored, TypeSerializer<N> namespaces) {
        int start = subtask.groups().prefixBytes();
        DataInputDeserializer in = new DataInputDeserializer(stored, start, stored.length - start);
        boolean hasLengths = CompositeKeySerializationUtils.isAmbiguousKeyPossible(subtask.keySerializer(), namespaces);
        try {
            K key = CompositeKeySerializationUtils.readKey(subtask.keySerializer(), in, hasLengths);
            N namespace = CompositeKeySerializationUtils.readNamespace(namespaces, in, hasLengths);
            return new Parsed<>(key, namespace, Arrays.copyOf(stored, in.getPosition()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
