package io.piotree.jmh.tables;

import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.measure.Step;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Zipf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The steps that rows repeat. Their seeds are fixed, so every store is asked for the same keys in the same order. */
final class Workloads {
    private Workloads() {}

    static Contender gets(Subject subject) {
        return Contender.repeating(get(subject, 1));
    }

    static Contender parallelGets(Subject subject, int threads) {
        return Contender.inParallel(IntStream.range(0, threads)
                .mapToObj(thread -> get(subject, 100 + thread))
                .toList());
    }

    private static Step get(Subject subject, int seed) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(seed);
        int entries = subject.data().entries();
        return () -> {
            client.get(random.nextInt(entries));
            return 1;
        };
    }

    static Contender zipfGets(Subject subject) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(2);
        Zipf zipf = new Zipf(subject.data().entries());
        return Contender.repeating(() -> {
            client.get(zipf.next(random));
            return 1;
        });
    }

    static Contender absentGets(Subject subject) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(3);
        int entries = subject.data().entries();
        return Contender.repeating(() -> {
            client.getAbsent(random.nextInt(entries));
            return 1;
        });
    }

    static Contender getAlls(Subject subject, int seed) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(seed);
        return Contender.repeating(() -> client.getAll(random));
    }

    /** So few keys that the caches stay nearly cold: a hundredth of them. */
    static Step coldGetAlls(Subject subject, int turn) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(300 + turn);
        return () -> {
            long keys = 0;
            while (keys <= subject.data().entries() / 100) {
                keys += client.getAll(random);
            }
            return keys;
        };
    }

    /** One thread keeps as many single gets outstanding as a getAll has keys, and waits for all of them each turn. */
    static Contender asyncGets(Subject subject) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(10);
        Deque<Runnable> outstanding = new ArrayDeque<>();
        Contender steady = Contender.repeating(Step.single(() -> {
            if (outstanding.size() == Client.BATCH) {
                outstanding.removeFirst().run();
            }
            outstanding.addLast(client.startGet(random.nextInt(subject.data().entries())));
        }));
        return nanos -> Tally.of(() -> {
            long gets = steady.runFor(nanos).units();
            outstanding.forEach(Runnable::run);
            outstanding.clear();
            return gets;
        });
    }

    /** Counts scans. */
    static Contender shortScans(Subject subject) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(5);
        return Contender.repeating(Step.single(() -> client.scan(random, 100)));
    }

    /** Counts entries. */
    static Contender longScans(Subject subject) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(6);
        return Contender.repeating(() -> client.scan(random, 10_000));
    }

    /** Counts entries. */
    static Contender fullScans(Subject subject) {
        return Contender.repeating(subject.client()::scanAll);
    }

    static Contender zipfGetsAndPuts(Subject subject) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(7);
        Zipf zipf = new Zipf(subject.data().entries());
        return Contender.repeating(() -> {
            client.get(zipf.next(random));
            client.overwrite(zipf.next(random));
            return 2;
        });
    }

    /** Counts pairs of a put and a scan. */
    static Contender scansBetweenPuts(Subject subject) {
        Client client = subject.client();
        SplittableRandom random = new SplittableRandom(8);
        return Contender.repeating(Step.single(() -> {
            client.overwrite(random.nextInt(subject.data().entries()));
            client.scan(random, 100);
        }));
    }

    /** No two threads write the same key, so the last value of each is known. */
    static Contender parallelPuts(Subject subject, int threads) {
        int each = subject.data().entries() / threads;
        return Contender.inParallel(IntStream.range(0, threads)
                .mapToObj(thread -> {
                    Client client = subject.client();
                    SplittableRandom random = new SplittableRandom(200 + thread);
                    return Step.single(() -> client.overwrite(random.nextInt(each) * threads + thread));
                })
                .toList());
    }
}
