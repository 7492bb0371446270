package io.piotree;

import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.schedule.ScheduledLock;
import io.piotree.schedule.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Whatever writers, readers and flushes are doing at a crash, the store reopens as it was at one moment. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConcurrentCrashTest {
    @Test
    void crashesAtRandomAmongThreads() {
        Map<String, Long> tally = new TreeMap<>();
        for (long seed = 0; seed < 80; seed++) {
            ConcurrentCrashes.runSeed(seed).forEach((name, count) -> tally.merge(name, count, Long::sum));
        }
        assertThat(tally.get("states")).isGreaterThan(1000);
        assertThat(tally.get("switches")).isGreaterThan(20_000);
        for (String name :
                List.of("conflicts", "followed", "STALLS", "BUFFERED_RUNS", "PUSHDOWNS", "RANGE_CUTS", "SPILLS")) {
            assertThat(tally.get(name)).as(name).isPositive();
        }
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 0; seed < 3; seed++) {
            assertThat(ConcurrentCrashes.runSeed(seed)).isEqualTo(ConcurrentCrashes.runSeed(seed));
        }
    }

    @Test
    void aLaterWriteWithoutAnEarlierOneIsNoMoment() {
        Contents written = Contents.EMPTY.with(List.of(new Contents.Change(0, key(1), key(1))));
        List<Timeline> timelines = List.of(new Timeline(Contents.EMPTY), new Timeline(Contents.EMPTY));
        timelines.get(0).add(1, 2, written);
        timelines.get(1).add(3, 4, written);
        assertThat(Timeline.agree(timelines, List.of(written, Contents.EMPTY), 0, 4))
                .isTrue();
        assertThat(Timeline.agree(timelines, List.of(written, Contents.EMPTY), 4, 4))
                .isFalse();
        assertThat(Timeline.agree(timelines, List.of(Contents.EMPTY, written), 0, 4))
                .isFalse();
    }

    @Test
    void theSchedulerFindsADeadlock() {
        Lock first = new ScheduledLock();
        Lock second = new ScheduledLock();
        List<Runnable> bodies = List.of(() -> hold(first, second), () -> hold(second, first));
        assertThatThrownBy(() -> LongStream.range(0, 20).forEach(seed -> new Scheduler(seed, 2).run(bodies)))
                .cause()
                .hasMessageContaining("a deadlock");
    }

    @SuppressWarnings("LockNotBeforeTry") // Nothing between can throw.
    private static void hold(Lock outer, Lock inner) {
        outer.lock();
        inner.lock();
        inner.unlock();
        outer.unlock();
    }
}
