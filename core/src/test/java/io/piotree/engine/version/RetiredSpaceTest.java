package io.piotree.engine.version;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cipher.Encryption;
import io.piotree.io.Disk;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Allocation;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.Extent;
import io.piotree.storage.IoUnit;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeCache;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetiredSpaceTest {
    /** A mend retires runs of blocks, which may join what an old reader reaches to what it does not. */
    @Test
    void anExtentIsHeldIfAnOldReaderReachesAnyBlockOfIt() throws IOException {
        SpaceMap space = newSpace();
        RetiredSpace retired = new RetiredSpace(space, NodeCache.none(), new Followers(null), 0);
        Extent hole = take(space);
        Extent reached = take(space);
        space.release(List.of(hole));
        Epoch old = new Epoch();
        old.pin();
        retired.retire(old, 0, List.of());
        for (int flush = 0; flush < 10; flush++) {
            retired.retire(new Epoch(), 0, List.of());
        }
        assertThat(take(space)).isEqualTo(hole);

        retired.retire(new Epoch(), 0, List.of(new Extent(hole.block(), hole.blocks() + reached.blocks())));
        assertThat(space.held().get(reached.block())).isTrue();

        old.unpin();
        retired.reclaim();
        assertThat(space.held().get(reached.block())).isFalse();
    }

    private static Extent take(SpaceMap space) throws IOException {
        try (Allocation allocation = space.allocate(false)) {
            Extent extent = allocation.take(2);
            allocation.keep();
            return extent;
        }
    }

    private static SpaceMap newSpace() throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        disk.create("data", 4096);
        return SpaceMap.ofNewFile(new DataFile(
                disk.open("data", Disk.Access.DIRECT),
                new DataHeader(4096, 1, null, false),
                Encryption.NONE,
                new BufferPool(0, 4096),
                4,
                IoUnit.USUAL_BYTES,
                new Counters()));
    }
}
