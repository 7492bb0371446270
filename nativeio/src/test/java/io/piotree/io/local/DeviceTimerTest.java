package io.piotree.io.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.Pending;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The timer's requests, as a file sees them. */
class DeviceTimerTest {
    private static final int UNIT = 4096;
    private static final long RANGE = 300L * UNIT;

    private final Recorder file = new Recorder();
    private final DeviceTimer timer = new DeviceTimer(file, RANGE);

    @Test
    void fillingWritesTheRangeOnceAndNothingElse() throws IOException {
        timer.fill();

        long end = 0;
        for (IoBatch.Request request : file.requests) {
            assertThat(request.position()).isEqualTo(end);
            end += request.length();
        }
        assertThat(end).isEqualTo(RANGE);
        assertThat(file.syncs).isOne();
    }

    @Test
    void aBatchOfOneIsAPlainCall() throws IOException {
        timer.nanosPerRequest(Direction.READ, UNIT, 1, 0);
        assertThat(file.requests).hasSize(1);
        assertThat(file.batches).isZero();

        timer.nanosPerRequest(Direction.READ, UNIT, 7, 0);
        assertThat(file.requests).hasSize(8);
        assertThat(file.batches).isOne();
    }

    @ParameterizedTest
    @CsvSource({"1, 900, 1000", "4, 225, 285", "1000000, 1, 12"})
    void requestsFollowEachOtherWithinAGroupAndStayInTheRange(int group, int fewestJumps, int mostJumps)
            throws IOException {
        timer.setGroupSize(group);
        for (int i = 0; i < 100; i++) {
            timer.submit(Direction.WRITE, 3 * UNIT, 10).await();
        }

        int jumps = 0;
        long end = -1;
        for (IoBatch.Request request : file.requests) {
            assertThat(request.position() % UNIT).isZero();
            jumps += request.position() == end ? 0 : 1;
            end = request.position() + request.length();
            assertThat(end).isLessThanOrEqualTo(RANGE);
        }
        assertThat(jumps).isBetween(fewestJumps, mostJumps);
    }

    @Test
    void everyOtherBatchHasItsBuffersInReverse() throws IOException {
        for (int i = 0; i < 3; i++) {
            timer.submit(Direction.READ, UNIT, 3).await();
        }

        assertThat(file.requests).map(request -> request.offset() / UNIT).containsExactly(2, 1, 0, 0, 1, 2, 2, 1, 0);
    }

    @Test
    void aRequestLargerThanTheRangeIsRefused() {
        assertThatThrownBy(() -> timer.nanosPerRequest(Direction.WRITE, 301 * UNIT, 1, 0))
                .hasMessageContaining("in a range of " + RANGE);
        assertThat(file.requests).isEmpty();
    }

    private static final class Recorder extends DiskFile {
        final List<IoBatch.Request> requests = new ArrayList<>();
        int batches;
        int syncs;

        Recorder() {
            super(Path.of("recorder"), 512, UNIT);
        }

        @Override
        protected int transferSome(Direction direction, long position, AlignedBuffer buffer, int offset, int length) {
            requests.add(new IoBatch.Request(position, offset, length));
            return length;
        }

        @Override
        protected Pending start(IoBatch batch) {
            batches++;
            requests.addAll(batch.requests());
            return () -> {};
        }

        @Override
        public long size() {
            return 2 * RANGE;
        }

        @Override
        public void truncate(long size) {
            throw new AssertionError("the timer has no business with the length");
        }

        @Override
        public void sync() {
            syncs++;
        }

        @Override
        public void close() {}
    }
}
