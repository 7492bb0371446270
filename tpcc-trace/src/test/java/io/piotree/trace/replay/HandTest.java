package io.piotree.trace.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.instruments.threads.Workers;
import io.piotree.trace.model.Bound;
import io.piotree.trace.model.Column;
import io.piotree.trace.model.ColumnType;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import io.piotree.trace.support.FailureException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The order that threads keep, seen with no store. */
class HandTest {
    private static final IndexDefinition INDEX = new IndexDefinition(0, "t", List.of(Column.of(ColumnType.INT4)));

    @Property(seed = "7", tries = 30)
    void anOperationStartsOnlyAfterEachEarlierOneThatTouchesItsKeys(@ForAll Random random) {
        // 0 and 64 share a bit of a hand's masks.
        List<Plain> plain = Stream.generate(() -> new Plain(
                        random.nextInt(3) == 0,
                        List.of(0, 1, 64).get(random.nextInt(3)),
                        random.nextInt(60),
                        random.nextInt(3)))
                .limit(600)
                .toList();
        Set<Long> finished = new ConcurrentSkipListSet<>();

        play(plain, 6, step -> {
            long place = step.operation().place();
            for (int earlier = 0; earlier < place; earlier++) {
                if (plain.get(earlier).mustPrecede(plain.get((int) place))) {
                    assertThat(finished.contains((long) earlier))
                            .as("%d before %d", earlier, place)
                            .isTrue();
                }
            }
            LockSupport.parkNanos(1);
            finished.add(place);
        });

        assertThat(finished).hasSize(plain.size());
    }

    @Test
    @Timeout(60)
    void operationsOnOtherKeysRunAtTheSameTime() {
        int threads = 4;
        List<Plain> plain = IntStream.range(0, threads * Cutter.HAND)
                .mapToObj(i -> i % 2 == 0 ? new Plain(true, 0, i, 0) : new Plain(false, 0, -5, 3))
                .toList();
        Phaser together = new Phaser(threads);

        play(plain, threads, step -> together.arriveAndAwaitAdvance());

        assertThat(together.getPhase()).isEqualTo(Cutter.HAND);
    }

    @Test
    void aHandDoesNotEndBetweenALookupAndItsUpdate() {
        // Each key is read and then written, and the first write stands alone, so the usual size would part a pair.
        List<Plain> plain = IntStream.range(1, 50 * Cutter.HAND)
                .mapToObj(i -> new Plain(i % 2 == 1, 0, i / 2, 0))
                .toList();
        Thread[] playedBy = new Thread[plain.size()];

        play(plain, 4, step -> {
            playedBy[(int) step.operation().place()] = Thread.currentThread();
            LockSupport.parkNanos(1);
        });

        for (int read = 1; read < playedBy.length; read += 2) {
            assertThat(playedBy[read + 1]).isSameAs(playedBy[read]);
        }
    }

    @Test
    @Timeout(60)
    void aFailureEndsEveryThreadAndIsThrown() {
        List<Plain> oneKey = Collections.nCopies(100 * Cutter.HAND, new Plain(true, 0, 1, 0));

        assertThatThrownBy(() -> play(oneKey, 4, step -> {
                    if (step.operation().place() == 40) {
                        throw new FailureException("the disk is full");
                    }
                }))
                .hasMessage("the disk is full");
    }

    /** A write of one key, or a read from it to {@code key + span}. */
    private record Plain(boolean write, int index, int key, int span) {
        boolean mustPrecede(Plain later) {
            return index == later.index && (write || later.write) && key <= later.last() && later.key <= last();
        }

        int last() {
            return write ? key : key + span;
        }

        Operation at(long place) {
            return write
                    ? new Operation.Write(Kind.INSERT, index, Keys.entry(INDEX, List.of("" + key), 1), place)
                    : new Operation.Read(Kind.RANGE, index, bound(key), bound(last()), 1, place);
        }

        private static Bound bound(int key) {
            return new Bound(Keys.prefix(INDEX, List.of("" + key)), false);
        }
    }

    private static void play(List<Plain> plain, int threads, Consumer<Step> action) {
        Iterator<Operation> operations = IntStream.range(0, plain.size())
                .mapToObj(i -> plain.get(i).at(i))
                .iterator();
        Cutter cutter = new Cutter(() -> operations.hasNext() ? operations.next() : null);
        Dealer dealer = new Dealer(cutter.cut(operation -> true, Long.MAX_VALUE), steps -> {});
        Workers.run(threads, thread -> dealer.playAll(action), dealer::stop);
    }
}
