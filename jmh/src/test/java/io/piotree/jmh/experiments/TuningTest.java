package io.piotree.jmh.experiments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.baselines.IndexKind;
import io.piotree.io.Direction;
import io.piotree.jmh.device.DeviceCosts;
import io.piotree.jmh.workload.Dataset;
import io.piotree.jmh.workload.IndexClient;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TuningTest {
    private static final long OPERATIONS = 10_000_000;

    /** A disk on which a request costs so much, and so much more for each KiB. */
    private static Tuning onDisk(double perRead, double perWrite, double perKib, long entries) {
        Map<DeviceCosts.Access, Double> costs = new HashMap<>();
        for (Direction direction : Direction.values()) {
            double fixed = direction == Direction.READ ? perRead : perWrite;
            Stream.concat(DeviceCosts.NODE_SIZES.stream(), Stream.of(DeviceCosts.LARGE))
                    .forEach(size ->
                            costs.put(new DeviceCosts.Access(direction, size, 1), fixed + perKib * size / 1024));
        }
        return new Tuning(new DeviceCosts(costs, 0), entries, Lab.PAPERS_MEMORY);
    }

    @Test
    void formula3ChoosesSmallNodesOnRawFlashAndLargeOnesWhereTheRequestIsTheCost() {
        assertThat(onDisk(0, 0, 10, 1_000_000_000).bTreeByUtility().options().nodeSize())
                .isEqualTo(4096);
        assertThat(onDisk(100, 100, 0.1, 1_000_000_000)
                        .bTreeByUtility()
                        .options()
                        .nodeSize())
                .isEqualTo(32 << 10);
    }

    @Test
    void bftlTakesLongerListsOnlyWhereWritesAreDear() {
        Tuning.Mix mix = new Tuning.Mix(OPERATIONS, 0.5);
        assertThat(onDisk(50, 10, 1, 200_000_000).bftl(mix).options().c()).isEqualTo(1);
        assertThat(onDisk(50, 2000, 1, 200_000_000).bftl(mix).options().c()).isGreaterThan(3);
    }

    @Test
    void moreInsertsGiveTheFdTreeASmallerK() {
        Tuning tuning = onDisk(45, 55, 0.6, 200_000_000);
        Tuning.Mix searches = new Tuning.Mix(10 * OPERATIONS, 0.01);
        Tuning.Mix inserts = new Tuning.Mix(10 * OPERATIONS, 0.99);
        assertThat(tuning.fdTrees(inserts).get(0).options().k())
                .isLessThan(tuning.fdTrees(searches).get(0).options().k());
    }

    @ParameterizedTest
    @ValueSource(ints = {4096, 16 << 10})
    void theModelOfThePoolPredictsTheReadsThatAreCounted(int nodeSize, @TempDir Path directory) {
        int entries = 5_000_000;
        int searches = 3000;
        Setup setup = Setup.inPlace(IndexKind.BTREE, 1 << 20, nodeSize);
        try (LoadedIndex index = new LoadedIndex(directory, setup, new Dataset(entries, 8, 8))) {
            index.run(searches / 3, IndexClient::search);
            double counted =
                    (double) index.run(searches, IndexClient::search).io().reads() / searches;
            assertThat(onDisk(1, 1, 1, entries).misses(nodeSize, 1 << 20)).isCloseTo(counted, withinPercentage(5));
        }
    }
}
