package io.piotree.slab;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SlabsTest {
    private static final class Marked extends Block {
        final long mark;

        Marked(long mark) {
            this.mark = mark;
        }

        void write() {
            bytes().putLong(offset(), mark).putLong(offset() + capacity() - Long.BYTES, ~mark);
        }

        boolean isIntact() {
            return bytes().getLong(offset()) == mark && bytes().getLong(offset() + capacity() - Long.BYTES) == ~mark;
        }
    }

    @Property(tries = 30, seed = "1")
    void blocksKeepTheirBytesAndTheSlabsFollowWhatIsInUse(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Marked> blocks = new ArrayList<>();
        Slabs slabs = new Slabs();
        for (int phase = 0; phase < 6; phase++) {
            int target = random.nextInt(5000);
            while (blocks.size() < target) {
                Marked block = new Marked(random.nextLong());
                int length = 4096 + random.nextInt(3000);
                slabs.allocate(block, length);
                assertThat(block.capacity()).isBetween(length, length * 5 / 4);
                block.write();
                if (random.nextInt(3) == 0) {
                    int stamp = block.stamp();
                    slabs.grow(block, block.capacity() + 1, Long.BYTES, Long.BYTES);
                    assertThat(block.isStill(stamp)).isFalse();
                }
                blocks.add(block);
            }
            while (blocks.size() > target) {
                slabs.free(blocks.remove(random.nextInt(blocks.size())));
            }
            slabs.compact();

            long inUse = blocks.stream().mapToLong(Block::capacity).sum();
            assertThat(slabs.bytes()).isBetween(inUse, inUse + inUse / 12 + (128 << 10));
            assertThat(slabs.count()).isEqualTo(blocks.size());
            assertThat(blocks).allMatch(Marked::isIntact);
        }
        slabs.close();
        assertThat(slabs.bytes()).isZero();
        assertThat(blocks).allMatch(block -> block.bytes() == null);
    }
}
