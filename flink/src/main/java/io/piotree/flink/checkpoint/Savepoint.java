package io.piotree.flink.checkpoint;

import static java.util.Objects.requireNonNull;

import io.piotree.KeyRange;
import io.piotree.TreeView;
import io.piotree.flink.state.KeyGroups;
import io.piotree.flink.store.Expiry;
import io.piotree.flink.store.Table;
import io.piotree.flink.store.Walk;
import io.piotree.flink.store.Write;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.jspecify.annotations.Nullable;

/** A barrier's entries as a canonical savepoint takes them: by key group, and then by state. */
record Savepoint<K>(Barrier<K> barrier, StreamCompressionDecorator compression) implements FullSnapshotResources<K> {
    @Override
    public List<StateMetaInfoSnapshot> getMetaInfoSnapshots() {
        return barrier.descriptions();
    }

    @Override
    public KeyValueStateIterator createKVStateIterator() throws IOException {
        Entries entries = new Entries(barrier);
        try {
            entries.next();
        } catch (IOException | RuntimeException e) {
            entries.close();
            throw e;
        }
        return entries;
    }

    @Override
    public KeyGroupRange getKeyGroupRange() {
        return barrier.groups().range();
    }

    @Override
    public TypeSerializer<K> getKeySerializer() {
        return barrier.keys();
    }

    @Override
    public StreamCompressionDecorator getStreamCompressionDecorator() {
        return compression;
    }

    @Override
    public void release() {
        barrier.snapshot().close();
    }

    private static final class Entries implements KeyValueStateIterator {
        private final Barrier<?> barrier;
        private final List<TreeView> tables;

        private int group;
        private int state;
        private @Nullable Walk walk;
        private byte[] value = Write.NOTHING;
        private boolean isNewGroup;
        private boolean isNewState;

        Entries(Barrier<?> barrier) {
            this.barrier = barrier;
            this.tables = barrier.tables();
            this.group = barrier.groups().range().getStartKeyGroup();
            this.walk = open();
        }

        @Override
        public void next() throws IOException {
            int lastGroup = group;
            int lastState = state;
            while (walk != null && !step(walk)) {
                close();
                state = (state + 1) % tables.size();
                group += state == 0 ? 1 : 0;
                walk = open();
            }
            isNewGroup = group != lastGroup;
            isNewState = isNewGroup || state != lastState;
        }

        private boolean step(Walk entries) throws IOException {
            Expiry expiry = barrier.states().get(state).expiry();
            while (entries.next()) {
                byte[] kept = expiry == null
                        ? entries.value()
                        : expiry.surviving(entries.value(), expiry.timeToLive().now());
                if (kept != null) {
                    value = table().layout().toCanonical(kept);
                    return true;
                }
            }
            return false;
        }

        private @Nullable Walk open() {
            KeyGroups groups = barrier.groups();
            return groups.range().contains(group) && !tables.isEmpty()
                    ? table().walk(tables.get(state), KeyRange.prefix(groups.prefixOf(group)))
                    : null;
        }

        private Table table() {
            return barrier.states().get(state).table();
        }

        @Override
        public int keyGroup() {
            return group;
        }

        @Override
        public byte[] key() {
            return requireNonNull(walk).key();
        }

        @Override
        public byte[] value() {
            return value;
        }

        @Override
        public int kvStateId() {
            return state;
        }

        @Override
        public boolean isNewKeyValueState() {
            return isNewState;
        }

        @Override
        public boolean isNewKeyGroup() {
            return isNewGroup;
        }

        @Override
        public boolean isValid() {
            return walk != null;
        }

        @Override
        public void close() {
            if (walk != null) {
                walk.close();
                walk = null;
            }
        }
    }
}
