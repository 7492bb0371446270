package io.piotree.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cipher.Encryption;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Through laps, releases and crashes, redo finds a prefix of the unreleased records, with all that were promised. */
class LogRingTest {
    private static final byte[] STATE = {};

    private record Logged(long lsn, long end, ByteBuffer value) {}

    private final List<Logged> live = new ArrayList<>();
    private SplittableRandom random;
    private SimulatedDisk disk;
    private LogSizes sizes;
    private Journal journal;
    // The records before these LSNs must survive a kill, and power loss.
    private long written;
    private long synced;

    @Property(tries = 25, seed = "1", shrinking = ShrinkingMode.OFF)
    void recordsSurviveLapsAndReopenings(@ForAll long seed, @ForAll @IntRange(min = 9, max = 14) int unitBits)
            throws IOException {
        random = new SplittableRandom(seed);
        disk = new SimulatedDisk(seed, 512, 1 << unitBits);
        sizes = new LogSizes(LogSizes.MIN * random.nextInt(1, 3), LogSizes.MIN);
        JournalFiles.create(disk, Encryption.NONE, sizes, STATE, Bodies.NO_BITMAP);
        disk.sync();
        live.clear();
        reopen(disk, 0);

        for (long appended = 0; appended < 8L * sizes.redo(); ) {
            appended += append();
            switch (random.nextInt(30)) {
                case 0, 1, 2 -> {
                    journal.write();
                    written = journal.head();
                }
                case 3, 4, 5 -> {
                    journal.sync(journal.head());
                    synced = journal.head();
                }
                case 6 -> release();
                case 7 -> reopen(disk.afterKill(), Math.max(written, synced));
                case 8 -> reopen(random.nextBoolean() ? disk.afterPowerLoss() : disk.afterWorstPowerLoss(), synced);
                default -> {}
            }
        }
        assertThat(disk.contents("piotree.redo-log")).hasSizeLessThanOrEqualTo(sizes.redo());
    }

    /** Returns how many bytes it logged. */
    private int append() throws IOException {
        byte[] value = new byte[random.nextInt(random.nextBoolean() ? 40 : Operation.MAX_INLINE_VALUE)];
        random.nextBytes(value);
        Encoder record = Bodies.redo(List.of(Operation.put(0, new byte[0], value)));
        long head = journal.head();
        long lsn = journal.append(record, random.nextBoolean());
        if (lsn == Journal.NO_ROOM) {
            assertThat(journal.head()).isEqualTo(head);
            assertThat(head - journal.start()).as("a log that is full").isGreaterThan(journal.capacity() / 4);
            release();
            return 0;
        }
        live.add(new Logged(lsn, journal.endOf(lsn, record), ByteBuffer.wrap(value)));
        return record.length();
    }

    private void release() throws IOException {
        live.subList(0, random.nextInt(live.size() + 1)).clear();
        if (live.isEmpty() && random.nextBoolean()) {
            assertThat(journal.restart(STATE, Bodies.NO_BITMAP, false)).isTrue();
        } else {
            long oldest = live.isEmpty() ? journal.head() : live.get(0).lsn();
            assertThat(journal.checkpoint(STATE, Bodies.NO_BITMAP, oldest)).isTrue();
        }
        synced = journal.head();
    }

    private void reopen(SimulatedDisk crashed, long promised) throws IOException {
        disk = crashed;
        journal = Journal.open(disk, Encryption.NONE, sizes, false, new NoStore(), new NoStore());
        List<Logged> found = new ArrayList<>();
        journal.redo((lsn, end, record, source) -> found.add(
                new Logged(lsn, end, ByteBuffer.wrap(record.operations().get(0).value()))));
        journal.verify();

        assertThat(found).hasSizeLessThanOrEqualTo(live.size()).isEqualTo(live.subList(0, found.size()));
        List<Logged> lost = live.subList(found.size(), live.size());
        assertThat(lost).allMatch(record -> record.lsn() >= promised);
        lost.clear();
        written = 0;
        synced = journal.head();
    }

    private static final class NoStore implements Recoverable, OutsideValues {
        @Override
        public void sync() {}

        @Override
        public boolean isIntact(byte[] reference) {
            throw new AssertionError("no value was logged");
        }

        @Override
        public void beforeWriting() {}

        @Override
        public void restore(Decoder state, byte[] bitmap) {
            assertThat(state.hasMore()).isFalse();
        }

        @Override
        public void applyFlush(Decoder effects) {
            throw new AssertionError("no flush was logged");
        }

        @Override
        public void reserveValue(byte[] reference, Decoder source) {
            throw new AssertionError("no outside value was logged");
        }

        @Override
        public void writeBack(List<UndoImage> images) {
            throw new AssertionError("no image was logged");
        }
    }
}
