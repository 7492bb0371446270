package io.piotree.flink.checkpoint;

import io.piotree.Snapshot;
import io.piotree.TreeView;
import io.piotree.flink.state.KeyGroups;
import io.piotree.flink.state.States;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;

/** A subtask's state at one moment, which another thread can write out. */
record Barrier<K>(Snapshot snapshot, List<States.Described> states, TypeSerializer<K> keys, KeyGroups groups) {
    List<TreeView> tables() {
        return states.stream().map(state -> state.table().in(snapshot)).toList();
    }

    List<StateMetaInfoSnapshot> descriptions() {
        return states.stream().map(States.Described::description).toList();
    }
}
