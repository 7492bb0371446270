package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.sim.SimulatedDisk;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is thrown as any batch is submitted, the store still closes, and keeps what was synced. */
class FailedSubmitTest {
    private static final int KEYS = 3000;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void atEachBatchInTurn(boolean error) {
        int failing = 0;
        while (failsAtBatch(failing, error)) {
            failing++;
        }
        assertThat(failing).isGreaterThan(5);
    }

    /** Returns whether the work had that many batches. */
    private static boolean failsAtBatch(int failing, boolean error) {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            Fixtures.load(store.tree("t"), KEYS, 100);
        }
        PioStore store = stepped(disk, Fixtures.SMALL);
        PioTree tree = store.tree("t");
        List<byte[]> keys =
                IntStream.range(0, KEYS / 50).mapToObj(i -> key(50L * i)).toList();
        keys.forEach(key -> tree.put(key, key));
        store.sync();

        AtomicInteger batches = new AtomicInteger();
        disk.beforeEachBatch(() -> {
            if (batches.getAndIncrement() == failing) {
                if (error) {
                    throw new OutOfMemoryError("staged");
                }
                throw new IllegalStateException("staged");
            }
        });
        Throwable thrown = catchThrowable(() -> {
            try (store) {
                assertThat(tree.getAll(List.of(key(1), key(KEYS - 1))))
                        .containsExactly(value(1, 100), value(KEYS - 1, 100));
                tree.put(key(KEYS), new byte[100_000]);
                store.checkpoint();
                assertThat(Fixtures.contents(tree)).hasSize(KEYS + 1);
            }
        });
        if (thrown != null) {
            assertThat(thrown).hasStackTraceContaining("staged");
        }
        assertThat(disk.openFiles()).isZero();

        disk.beforeEachBatch(() -> {});
        try (PioStore reopened = stepped(disk, Fixtures.SMALL)) {
            assertThat(reopened.tree("t").getAll(keys)).containsExactlyElementsOf(keys);
            reopened.verify();
        }
        return batches.get() > failing;
    }
}
