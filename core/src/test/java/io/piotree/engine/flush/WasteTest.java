package io.piotree.engine.flush;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WasteTest {
    private static final long FREE = 600 << 20;
    private static final long TOLERATED = FREE / 2;

    private final Waste waste = new Waste(true);

    private long written = 1L << 40;

    @BeforeEach
    void openWithNothingFree() {
        waste.weigh(0, TOLERATED, written);
    }

    @Test
    void whatAnOpenFindsIsGivenBackAtOnce() {
        Waste opened = new Waste(true);
        opened.weigh(FREE, TOLERATED, written);
        assertThat(opened.isDue()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"0, 2", "1, 2", "9, 2", "11, 60", "1000, 60"})
    void spaceIsKeptOnlyForWritesThatWouldSoonFillIt(long mibASecond, int seconds) {
        int waited = 0;
        for (waste.weigh(FREE, TOLERATED, written); waste.isWatched(); waited++) {
            pass(mibASecond, FREE);
        }
        assertThat(waited).isEqualTo(seconds);
        assertThat(waste.isDue()).isTrue();
    }

    @Test
    void spaceThatASnapshotKeepsTakingIsGivenBackOnlyOnceTheWritesEnd() {
        for (int second = 0; second < 10 * Waste.PATIENCE; second++) {
            pass(20, second % 10 < 3 ? 0 : FREE);
            assertThat(waste.isDue()).isFalse();
        }
        pass(0, FREE);
        assertThat(waste.isDue()).isTrue();
    }

    @Test
    void whatCouldNotBeGivenBackIsNotTriedAgain() {
        waste.settle(FREE);
        pass(0, FREE + TOLERATED);
        assertThat(waste.isWatched()).isFalse();
        pass(0, FREE + TOLERATED + 1);
        assertThat(waste.isWatched()).isTrue();
    }

    private void pass(long mib, long free) {
        written += mib << 20;
        waste.look(written);
        waste.weigh(free, TOLERATED, written);
    }
}
