package io.piotree.io.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlabTest {
    @BeforeEach
    void needsSystemCalls() throws IOException {
        Jna.loadIfPossible();
        assumeTrue(Jna.loadedAbi() != null);
    }

    /** The kernel rounds advice up to its own pages, which may be of 64 KiB. */
    @ParameterizedTest
    @ValueSource(ints = {16 << 10, 68 << 10, Slab.HUGE})
    void slabsOfOneMappingShareNoPageOfAnySize(int length) {
        List<Slab> slabs = Slab.several(3, length);
        slabs.forEach(slab -> slab.bytes().put(0, (byte) 1).put(length - 1, (byte) 1));
        slabs.get(1).giveBack();
        assertThat(slabs).allMatch(slab -> Linux.addressOf(slab.bytes()) % (64 << 10) == 0);
        assertThat(slabs.stream().map(slab -> slab.bytes().get(0) + slab.bytes().get(length - 1)))
                .containsExactly(2, 0, 2);
    }

    @Test
    void itKnowsHowMuchOfItIsInMemory() {
        Slab slab = Slab.several(1, 1 << 20).get(0);
        assertThat(slab.residentBytes()).isZero();
        slab.bytes().put(0, new byte[1 << 20]);
        assertThat(slab.residentBytes()).isEqualTo(1 << 20);
        slab.giveBackFrom(256 << 10);
        assertThat(slab.residentBytes()).isEqualTo(256 << 10);
    }
}
