package io.piotree.flink.state;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;

/** A subtask's key groups. Every key of its tables starts with the number of one. */
public record KeyGroups(KeyGroupRange range, int total) {
    public int prefixBytes() {
        return CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(total);
    }

    /** It may be one past the last, for the end of a range. */
    public byte[] prefixOf(int group) {
        byte[] prefix = new byte[prefixBytes()];
        CompositeKeySerializationUtils.serializeKeyGroup(group, prefix);
        return prefix;
    }

    public boolean has(byte[] key) {
        return range.contains(CompositeKeySerializationUtils.extractKeyGroup(prefixBytes(), key));
    }

    public <K> SerializedCompositeKeyBuilder<K> keyBuilder(TypeSerializer<K> keys) {
        return new SerializedCompositeKeyBuilder<>(keys, prefixBytes(), 32);
    }
}
