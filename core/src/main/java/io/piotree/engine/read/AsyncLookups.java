package io.piotree.engine.read;

import io.piotree.engine.config.Background;
import io.piotree.engine.config.Callbacks;
import io.piotree.engine.version.Version;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the lookups that any threads have pending into shared MPSearch batches. Safe across threads.
 *
 * <p>A worker takes whatever has piled up while the last batch was read, so batches grow with the load and a lone
 * lookup waits for nothing. When too many keys are pending, a caller does its own lookup: that slows it, and unlike
 * waiting for room it cannot deadlock a callback.
 */
public final class AsyncLookups {
    /** Takes the outcome of one lookup, and may run a caller's code. */
    public interface Answer {
        void found(List<byte @Nullable []> values);

        void failed(Throwable cause);
    }

    interface Search {
        /** With no version, it searches the latest. */
        List<byte @Nullable []> getAll(@Nullable Version pinned, int tree, byte[][] keys) throws IOException;
    }

    /** The most keys that have been taken and not yet answered, but for one lookup's. */
    private static final int MAX_PENDING = 4096;

    /** Several, so that the device has a batch while another is being searched or answered. */
    private static final int WORKERS = 3;

    private static final int BATCHES_A_TURN = 16;

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Request(@Nullable Version pinned, int tree, byte[][] keys, Answer answer) {
        /** Equal for those that one search can serve. */
        List<@Nullable Object> target() {
            return Arrays.asList(pinned, tree);
        }

        int weight() {
            return Math.max(1, keys.length);
        }
    }

    private final @Nullable Executor executor;
    private final Callbacks callbacks;
    private final int batchKeys;
    private final Search search;
    private final AtomicInteger pending = new AtomicInteger();
    private final Semaphore ownAnswers = new Semaphore(MAX_PENDING);
    private final ReentrantLock lock = new ReentrantLock();

    // All guarded by lock.
    private final Deque<Request> waiting = new ArrayDeque<>();
    private int waitingKeys;
    private int workers;

    AsyncLookups(@Nullable Background background, int pioMax, Search search) {
        this.executor = background == null ? null : background.lookups();
        this.callbacks = background == null ? new Callbacks(Runnable::run, Runnable::run) : background.callbacks();
        this.batchKeys = pioMax;
        this.search = search;
    }

    /** Takes over the pin, if there is one. */
    void submit(@Nullable Version pinned, int tree, byte[][] keys, Answer answer) {
        Request request = new Request(pinned, tree, keys, answer);
        if (pending.getAndAdd(request.weight()) >= MAX_PENDING || executor == null) {
            answerOwn(search(List.of(request)).get(0));
        } else if (enqueue(request)) {
            startWorker(executor);
        }
    }

    /** A future that is complete when it is returned makes a chain of lookups recurse, so that is the last resort. */
    private void answerOwn(Runnable outcome) {
        if (executor != null && ownAnswers.tryAcquire()) {
            Runnable counted = () -> {
                ownAnswers.release();
                outcome.run();
            };
            if (!callbacks.runAll(List.of(counted))) {
                callbacks.runHere();
            }
        } else {
            outcome.run();
        }
    }

    /** Returns whether a worker is to be started. */
    private boolean enqueue(Request request) {
        lock.lock();
        try {
            waiting.addLast(request);
            waitingKeys += request.weight();
            boolean wanted = workers == 0 || (workers < WORKERS && waitingKeys >= workers * batchKeys / 4);
            workers += wanted ? 1 : 0;
            return wanted;
        } finally {
            lock.unlock();
        }
    }

    private void startWorker(Executor on) {
        if (!handOn(on)) {
            work(on);
        }
    }

    /** Returns false if the process has no more threads. What is waiting must still be answered. */
    private boolean handOn(Executor on) {
        try {
            on.execute(() -> work(on));
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            return false;
        }
    }

    // A few batches at a time, so that other stores get their turn on the threads.
    private void work(Executor on) {
        boolean attended = true;
        int batches = 0;
        for (List<Request> batch = take(); !batch.isEmpty(); batch = take()) {
            Map<List<@Nullable Object>, List<Request>> byTarget = new HashMap<>();
            batch.forEach(request -> byTarget.computeIfAbsent(request.target(), target -> new ArrayList<>())
                    .add(request));
            for (List<Request> requests : byTarget.values()) {
                attended &= callbacks.runAll(search(requests));
            }
            if (++batches % BATCHES_A_TURN == 0 && handOn(on)) {
                break;
            }
        }
        // Only now that this is no longer a worker, since a callback may wait for another lookup.
        if (!attended) {
            callbacks.runHere();
        }
    }

    /** With nothing to take, the worker has ended. */
    private List<Request> take() {
        lock.lock();
        try {
            List<Request> batch = new ArrayList<>();
            for (int keys = 0; keys < batchKeys && !waiting.isEmpty(); ) {
                Request request = waiting.removeFirst();
                batch.add(request);
                keys += request.weight();
                waitingKeys -= request.weight();
            }
            workers -= batch.isEmpty() ? 1 : 0;
            return batch;
        } finally {
            lock.unlock();
        }
    }

    /** Takes requests with one target, lets go of their pins, and returns what tells each of its outcome. */
    private List<Runnable> search(List<Request> requests) {
        List<Runnable> outcomes = outcomesOf(requests);
        Version pinned = requests.get(0).pinned;
        if (pinned != null) {
            requests.forEach(request -> pinned.unpin());
        }
        return outcomes;
    }

    private List<Runnable> outcomesOf(List<Request> requests) {
        Request first = requests.get(0);
        List<byte @Nullable []> values;
        try {
            byte[][] keys = requests.stream()
                    .flatMap(request -> Stream.of(request.keys))
                    .toArray(byte[][]::new);
            values = search.getAll(first.pinned, first.tree, keys);
        } catch (IOException | RuntimeException | Error e) {
            // One by one, so that damage fails only those who asked for it.
            return requests.size() == 1
                    ? List.of(outcome(first, answer -> answer.failed(e)))
                    : requests.stream()
                            .flatMap(request -> outcomesOf(List.of(request)).stream())
                            .toList();
        }
        List<Runnable> outcomes = new ArrayList<>(requests.size());
        int from = 0;
        for (Request request : requests) {
            List<byte @Nullable []> own = new ArrayList<>(values.subList(from, from + request.keys.length));
            from += own.size();
            outcomes.add(outcome(request, answer -> answer.found(own)));
        }
        return outcomes;
    }

    private Runnable outcome(Request request, Consumer<Answer> tell) {
        return () -> {
            pending.addAndGet(-request.weight());
            tell.accept(request.answer);
        };
    }
}
