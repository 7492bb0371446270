package io.piotree.baselines.flash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.baselines.flash.chip.ChipCounts;
import io.piotree.baselines.flash.chip.ChipSpec;
import io.piotree.baselines.flash.chip.Programming;
import io.piotree.baselines.flash.chip.RuleViolationException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InPageLoggingTest {
    private static final ChipCounts ONE_SECTOR = new ChipCounts(0, 1, 0);
    private static final ChipCounts NOTHING = new ChipCounts(0, 0, 0);

    private final Rig rig = Rig.small(64, 6, 2);
    private final DynamicIpl nodes = new DynamicIpl(rig.blocks, rig.layout);

    @Test
    void rule1AnEvictedNodeWritesItsLogSectorAndNotItself() {
        int id = leaf(nodes, 4);
        nodes.put(id, 10, Rig.value(0));
        assertThat(rig.cost(() -> leaf(nodes, 1))).as("only the new node").isEqualTo(new ChipCounts(0, 1, 0));
        assertThat(nodes.home(id).usedSectors()).isZero();

        leaf(nodes, 1);
        assertThat(nodes.home(id).usedSectors()).isOne();
        assertThat(new SortedNode(rig.layout, nodes.home(id).readRegular(id)).count())
                .isEqualTo(4);
        assertThat(Rig.keys(nodes.read(id))).containsExactly(0, 1, 2, 3, 10);
        assertThat(rig.cost(nodes::evictAll)).as("clean frames").isEqualTo(NOTHING);
    }

    @Test
    void rule2AFullLogSectorIsWrittenWhileItsNodeStaysInThePool() {
        int id = leaf(nodes, 1);
        for (int update = 0; update < 10; update++) {
            assertThat(rig.cost(() -> nodes.put(id, 0, Rig.value(7))))
                    .isEqualTo(update > 0 && update % 3 == 0 ? ONE_SECTOR : NOTHING);
        }
    }

    @Test
    void rule3ASplitIsTwoSectorsInOneLogAreaAndItsNewNodeIsAGhost() {
        int id = leaf(nodes, 8);
        assertThat(rig.cost(() -> nodes.split(id))).isEqualTo(new ChipCounts(0, 2, 0));
        IplBlock block = nodes.home(id);
        int ghost = block.members.get(1);
        assertThat(List.of(block.owner(0), block.owner(1))).containsExactly(id, ghost);
        assertThat(block.isRegular(ghost)).isFalse();

        nodes.put(id, 2, Rig.value(-2));
        nodes.put(ghost, 9, Rig.value(9));
        int ghostOfGhost = nodes.split(ghost).right();
        nodes.evictAll();
        assertThat(Stream.of(id, ghost, ghostOfGhost).map(node -> Rig.keys(nodes.read(node))))
                .containsExactly(List.of(0, 1, 2, 3), List.of(4, 5), List.of(6, 7, 9));
    }

    @Test
    void rule3ASplitWithRoomForOneSectorCleansesAndSoEmbodiesItsGhost() {
        int id = leaf(nodes, 8);
        while (nodes.home(id).freeSectors() > 1) {
            logOneSector(nodes, id);
        }
        int ghost = nodes.split(id).right();
        assertThat(nodes.home(ghost)).isSameAs(nodes.home(id));
        assertThat(nodes.home(id).isRegular(ghost)).isTrue();
        assertThat(nodes.home(id).usedSectors()).isZero();
    }

    @Test
    void bdANewNodeJoinsItsSourcesBlockWhichSplitsInHalfWhenItOverflows() {
        int id = leaf(nodes, 8);
        for (int members = 2; members <= 5; members++) {
            assertThat(nodes.home(nodes.split(id).right())).isSameAs(nodes.home(id));
            assertThat(nodes.home(id).members).hasSize(members);
            IntStream.range(0, 8).forEach(key -> nodes.put(id, key, Rig.value(0)));
        }
        List<Integer> before = List.copyOf(nodes.home(id).members);
        int ghost = nodes.split(id).right();
        assertThat(nodes.home(id).members).containsExactly(id, ghost, before.get(1));
        assertThat(nodes.home(before.get(2)).members).isEqualTo(before.subList(2, 5));
        assertThat(Stream.of(id, before.get(2)).map(node -> nodes.home(node).freeSectors()))
                .as("half of each block is its log area")
                .containsOnly(3 * ChipSpec.SECTORS_PER_PAGE);
    }

    @Property(tries = 12, seed = "9")
    void baToBcHoldThroughoutAHistory(
            @ForAll @IntRange(min = 4, max = 8) int slots, @ForAll boolean ascending, @ForAll long seed) {
        Rig rig = Rig.small(600, slots, 3);
        DynamicIpl nodes = new DynamicIpl(rig.blocks, rig.layout);
        BTree tree = new BTree(nodes, rig.layout);
        Random random = new Random(seed);
        for (int step = 1; step <= 3000; step++) {
            tree.insert(ascending ? step : random.nextInt(5000), Rig.value(step));
            if (step % 5 == 0) {
                tree.delete(random.nextInt(5000));
            }
            if (step % 200 == 0) {
                assertBlockInvariants(rig, nodes, tree);
            }
        }
        assertThat(tree.rootLevel()).isGreaterThanOrEqualTo(3);
    }

    private static void assertBlockInvariants(Rig rig, DynamicIpl nodes, BTree tree) {
        int root = tree.nodeAt(tree.rootLevel(), 0);
        assertThat(nodes.home(root).members).as("B.b").containsExactly(root);
        for (int level = tree.rootLevel(); level > 0; level--) {
            for (int id : tree.nodesAt(level, Integer.MIN_VALUE, Integer.MAX_VALUE)) {
                SortedNode parent = nodes.read(id);
                List<Integer> children = IntStream.range(0, parent.count())
                        .mapToObj(parent::child)
                        .toList();
                List<IplBlock> blocks =
                        children.stream().map(nodes::home).distinct().toList();
                assertThat(blocks.stream().flatMap(block -> block.members.stream()))
                        .as("B.b")
                        .containsExactlyElementsOf(children);
                for (IplBlock block : blocks) {
                    int regular = (int)
                            block.members.stream().filter(block::isRegular).count();
                    assertThat(rig.chip.nextPage(block.block()))
                            .as("B.a, with no page skipped")
                            .isEqualTo(regular + (block.usedSectors() + 3) / 4);
                    assertThat(block.usedSectors() + block.freeSectors())
                            .as("B.a")
                            .isEqualTo(4 * (rig.blocks.slots - regular));
                    assertThat(block.members.size())
                            .as("B.c")
                            .isBetween(id == root ? 1 : rig.blocks.slots / 2, rig.blocks.slots - 1);
                }
            }
        }
    }

    @Test
    void aFullLogAreaIsCleansedAndNoSooner() {
        int id = leaf(nodes, 8);
        for (int sector = 0; sector < 5 * ChipSpec.SECTORS_PER_PAGE; sector++) {
            logOneSector(nodes, id);
        }
        assertThat(rig.chip.counts().erases()).isZero();
        nodes.put(id, 0, Rig.value(42));
        assertThat(rig.cost(nodes::evictAll)).isEqualTo(new ChipCounts(0, 1, 1));
        assertThat(nodes.search(id, 0)).isEqualTo(Rig.value(42));
    }

    @Test
    void eagerCleansingLeavesOnlyRegularNodesToRead() {
        int id = leaf(nodes, 8);
        int ghost = nodes.split(id).right();
        IntStream.range(0, 8).forEach(unused -> logOneSector(nodes, id));
        assertThat(rig.cost(() -> nodes.read(id)).reads())
                .as("the node and three log pages")
                .isEqualTo(4);
        assertThat(rig.cost(() -> nodes.read(ghost)).reads())
                .as("the source and the split")
                .isEqualTo(2);

        nodes.cleanse();
        nodes.evictAll();
        assertThat(rig.cost(() -> nodes.read(id)).reads()).isOne();
        assertThat(rig.cost(() -> nodes.read(ghost)).reads()).isOne();
        assertThat(rig.cost(nodes::cleanse)).isEqualTo(NOTHING);
    }

    @Test
    void plainIplEvaporatesTheEmptyPagesBelowItsLogArea() {
        PlainIpl plain = new PlainIpl(rig.blocks, rig.layout);
        int id = leaf(plain, 1);
        plain.evictAll();
        assertThatThrownBy(() -> rig.chip.program(plain.home(id).block(), 1, 0, new byte[1], 0, 1))
                .isInstanceOf(RuleViolationException.class);
    }

    @Test
    void plainIplLogsARecordForEachEntryOfASplit() {
        Rig large = new Rig(ChipSpec.of(4, Programming.SECTORS), FlashOptions.of(2));
        PlainIpl plain = new PlainIpl(large.blocks, large.layout);
        int id = plain.createRoot(SortedNode.empty(large.layout, Image.LEAF));
        IntStream.range(0, 510).forEach(key -> plain.put(id, key, new byte[12]));
        plain.cleanse();
        plain.split(id);
        plain.evictAll();
        // 255 removes at 101 a sector, and 255 inserts at 29: three quarters of the log area.
        assertThat(plain.home(id).usedSectors()).isEqualTo(3 + 9);
        assertThat(plain.home(id).freeSectors()).isEqualTo(4);
    }

    /** A block of n nodes and s log sectors takes s sectors, and then a cleansing of n nodes in place of the next. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void randomUpdatesCostWhatTheLogAreasSizesPredict(boolean dynamic) {
        Rig rig = Rig.small(200, 12, 2);
        InPageLogging store = dynamic ? new DynamicIpl(rig.blocks, rig.layout) : new PlainIpl(rig.blocks, rig.layout);
        BTree tree = new BTree(store, rig.layout);
        Random random = new Random(1);
        random.ints(2000).forEach(key -> tree.insert(key, Rig.value(0)));
        List<Integer> leaves = tree.nodesAt(0, Integer.MIN_VALUE, Integer.MAX_VALUE);
        int updates = 50_000;
        double erases = 0;
        double programs = updates;
        for (int id : leaves) {
            int n = store.home(id).members.size();
            double cleansings = (double) updates / leaves.size() / (4 * (dynamic ? 12 - n : 1) + 1);
            erases += cleansings;
            programs += cleansings * (n - 1);
        }
        ChipCounts cost =
                rig.cost(() -> random.ints(updates, 0, leaves.size()).forEach(i -> logOneSector(store, leaves.get(i))));
        assertThat((double) cost.erases()).isCloseTo(erases, withinPercentage(3));
        assertThat((double) cost.programs()).isCloseTo(programs, withinPercentage(3));
    }

    private int leaf(NodeStore store, int entries) {
        SortedNode leaf = SortedNode.empty(rig.layout, Image.LEAF);
        IntStream.range(0, entries).forEach(key -> leaf.put(key, Rig.value(key)));
        return store.createRoot(leaf);
    }

    private static void logOneSector(NodeStore store, int id) {
        store.put(id, store.read(id).key(0), Rig.value(1));
        store.evictAll();
    }
}
