package io.piotree.trace.format;

import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.TraceSink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** How many operations of each kind a trace has on each index. */
public final class Census implements TraceSink {
    private final List<IndexDefinition> indexes = new ArrayList<>();
    private final List<Map<Kind, Long>> byIndex = new ArrayList<>();
    private long operations;
    private int longestEntry;

    Census() {}

    @Override
    public void declare(IndexDefinition index) {
        indexes.add(index);
        byIndex.add(new EnumMap<>(Kind.class));
    }

    @Override
    public void add(Operation operation) {
        byIndex.get(operation.index()).merge(operation.kind(), 1L, Long::sum);
        operations++;
        if (operation instanceof Operation.Write write) {
            longestEntry = Math.max(longestEntry, write.entry().length);
        }
    }

    List<IndexDefinition> indexes() {
        return Collections.unmodifiableList(indexes);
    }

    public long count(IndexDefinition index, Kind kind) {
        return byIndex.get(index.id()).getOrDefault(kind, 0L);
    }

    public long count(Kind kind) {
        return byIndex.stream()
                .mapToLong(counts -> counts.getOrDefault(kind, 0L))
                .sum();
    }

    /** Loads included. */
    public long operations() {
        return operations;
    }

    /** In bytes, encoded with its TID. */
    public int longestEntry() {
        return longestEntry;
    }
}
