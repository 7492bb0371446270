package org.apache.flink.runtime.state;

import io.piotree.MemoryBudget;
import io.piotree.flink.state.KeyGroups;
import io.piotree.flink.state.Timers;
import io.piotree.flink.store.Layout;
import io.piotree.flink.store.LocalStore;
import io.piotree.flink.store.SlotMemory;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.runtime.memory.OpaqueMemoryResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Flink's own tests of a priority queue. */
class FlinksTimersTest extends InternalPriorityQueueTestBase {
    @TempDir
    Path directory;

    private LocalStore store;

    @BeforeEach
    void open() throws IOException {
        store = new LocalStore(
                directory.resolve("store"),
                new OpaqueMemoryResource<>(new SlotMemory(MemoryBudget.of(4 << 20)), 4 << 20, () -> {}));
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Override
    protected InternalPriorityQueue<TestElement> newPriorityQueue(int capacity) {
        return Timers.queue(
                store.newTable(Layout.QUEUE),
                TestElementSerializer.INSTANCE,
                new KeyGroups(KEY_GROUP_RANGE, KEY_GROUP_RANGE.getNumberOfKeyGroups()),
                KEY_EXTRACTOR_FUNCTION,
                TEST_ELEMENT_PRIORITY_COMPARATOR);
    }

    @Override
    protected boolean testSetSemanticsAgainstDuplicateElements() {
        return true;
    }
}
