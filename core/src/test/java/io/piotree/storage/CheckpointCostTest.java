package io.piotree.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cipher.Encryption;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Journal;
import io.piotree.recovery.JournalFiles;
import io.piotree.recovery.LogSizes;
import io.piotree.recovery.OutsideValues;
import io.piotree.recovery.Recoverable;
import io.piotree.recovery.UndoImage;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A checkpoint writes what has changed of the space map, however large the store. */
class CheckpointCostTest {
    @ParameterizedTest
    @ValueSource(longs = {1L << 30, 256L << 30})
    void aFewChangesCostAFewPages(long storeBytes) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        LogSizes sizes = new LogSizes(LogSizes.MIN, LogSizes.MIN);
        int blocks = (int) (storeBytes / 4096);
        OwnedBlocks owned = new OwnedBlocks();
        owned.set(new Extent(0, blocks), true);
        JournalFiles.create(disk, Encryption.NONE, sizes, new byte[0], owned);
        disk.sync();

        Recovered recovered = new Recovered();
        try (Journal journal = Journal.open(disk, Encryption.NONE, sizes, false, recovered, recovered)) {
            assertThat(journal.bytesWritten()).as("by the open").isLessThanOrEqualTo(2 * 2 * 4096);
            for (int i = 1; i <= 10; i++) {
                long before = journal.bytesWritten();
                owned.set(new Extent(blocks / 11 * i, 12), false);
                assertThat(journal.checkpoint(new byte[0], owned, 0)).isTrue();
                assertThat(journal.bytesWritten() - before).isLessThanOrEqualTo(2 * 4 * 4096);
            }
        }

        Journal.open(disk.afterWorstPowerLoss(), Encryption.NONE, sizes, false, recovered, recovered)
                .close();
        assertThat(recovered.blocks).isEqualTo(owned.bits());
    }

    private static final class Recovered implements Recoverable, OutsideValues {
        BitSet blocks;

        @Override
        public void restore(Decoder state, byte[] bitmap) {
            blocks = BitSet.valueOf(bitmap);
        }

        @Override
        public void applyFlush(Decoder effects) {}

        @Override
        public void reserveValue(byte[] reference, Decoder source) {}

        @Override
        public void beforeWriting() {}

        @Override
        public void writeBack(List<UndoImage> images) {}

        @Override
        public void sync() {}

        @Override
        public boolean isIntact(byte[] reference) {
            return true;
        }
    }
}
