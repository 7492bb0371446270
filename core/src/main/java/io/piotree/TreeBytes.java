package io.piotree;

import io.piotree.engine.config.Settings;
import io.piotree.engine.write.Operations;
import io.piotree.engine.write.Turns;
import io.piotree.entry.Bounds;
import io.piotree.recovery.Operation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A live tree, as the map views see it. */
record TreeBytes(PioTree tree) implements StoreBytes {

    @Override
    public void put(byte[] key, byte[] value) {
        tree.put(key, value);
    }

    @Override
    public void putAll(Iterator<Map.Entry<byte[], byte[]>> entries) {
        List<Operation> batch = new ArrayList<>();
        long bytes = 0;
        while (entries.hasNext()) {
            Map.Entry<byte[], byte[]> entry = entries.next();
            byte[] key = Limits.key(entry.getKey());
            byte[] value = Limits.value(entry.getValue());
            Operation put = tree.toPut(key.clone(), value.clone(), Operations.OF_THE_TREE);
            long more = Settings.batchBytes(key.length, 0) + (long) put.value().length;
            if (bytes + more > tree.engine.largestWrite()) {
                tree.write(batch);
                batch = new ArrayList<>();
                bytes = 0;
            }
            batch.add(put);
            bytes += more;
        }
        tree.write(batch);
    }

    @Override
    public byte @Nullable [] putIfAbsent(byte[] key, byte[] value) {
        return tree.putIfAbsent(key, value);
    }

    @Override
    public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        return tree.compareAndSet(key, expected, update);
    }

    @Override
    public void delete(byte[] key) {
        tree.delete(key);
    }

    @Override
    public void deleteRange(Bounds keys) {
        tree.deleteRange(KeyRange.of(keys));
    }

    @Override
    public Turns.Turn turnAt(byte[] key) {
        return tree.engine.turns().at(tree.id, key);
    }
}
