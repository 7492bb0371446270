package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.sim.SimulatedDisk;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class ManyTreesTest {
    private static final int TREES = 100_000;

    @Test
    void theIdOfOneThatWasDroppedIsNotGivenOutAgainAfterACheckpoint() {
        SimulatedDisk disk = new SimulatedDisk();
        int last = -1;
        for (int open = 0; open < 3; open++) {
            try (PioStore store = stepped(disk, Fixtures.SMALL)) {
                assertThat(store.tree("t").id).isGreaterThan(last);
                last = store.tree("t").id;
                store.dropTree("t");
            }
        }
    }

    @Test
    void theLastOfAHundredThousandWritesNoMoreThanTheFirstAndAllSurviveACrash() {
        SimulatedDisk disk = new SimulatedDisk(1, 512, 512);
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(64 << 20);
        PioStore first = stepped(disk, options);
        long[] written = new long[TREES];
        for (int i = 0; i < TREES; i++) {
            long before = first.statistics().logBytesWritten();
            first.tree("tree " + i);
            written[i] = first.statistics().logBytesWritten() - before;
        }
        assertThat(written[TREES - 1]).isLessThanOrEqualTo(written[0]).isPositive();
        assertThat(Arrays.stream(written).average().orElseThrow()).isLessThan(2.0 * written[0]);

        IntStream.range(0, TREES / 20).forEach(i -> first.tree("tree " + 20 * i).put(key(i), key(i)));
        first.sync();
        try (PioStore store = stepped(disk.afterPowerLoss(), options)) {
            store.checkpoint();
            store.verify();
            assertThat(store.treeNames()).hasSize(TREES);
            IntStream.range(0, TREES / 20)
                    .forEach(i ->
                            assertThat(store.tree("tree " + 20 * i).get(key(i))).isEqualTo(key(i)));
        }
        first.close();
    }

    @Test
    void aDiskThatFillsAsTheyGetTheirFirstLeavesCanBeFreed() {
        SimulatedDisk disk = new SimulatedDisk(1, 512, 512);
        try (PioStore store =
                stepped(disk, Fixtures.SMALL.withMemoryBudget(16 << 20).withOpqSize(64 << 10))) {
            IntStream.range(0, 8000).forEach(i -> store.tree("tree " + i));
            store.checkpoint();
            disk.setCapacity(disk.usedBytes() + (24 << 20));
            assertThatThrownBy(() -> IntStream.range(0, 8000)
                            .forEach(i -> store.tree("tree " + i).put(key(i), key(i))))
                    .isInstanceOf(DiskFullException.class);
            IntStream.range(0, 8000).filter(i -> i % 4 == 0).forEach(i -> store.dropTree("tree " + i));
            store.checkpoint();
            store.tree("tree 1").put(key(0), key(0));
            store.verify();
        }
    }
}
