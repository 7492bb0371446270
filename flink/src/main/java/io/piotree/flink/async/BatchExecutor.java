package io.piotree.flink.async;

import io.piotree.Snapshot;
import io.piotree.flink.store.LocalStore;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.runtime.asyncprocessing.AsyncRequestContainer;
import org.apache.flink.runtime.asyncprocessing.StateExecutor;
import org.apache.flink.runtime.asyncprocessing.StateRequest;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Has its threads answer the batches of reads that Flink gathers. Writes wait for no disk, so they never come here in
 * one.
 */
final class BatchExecutor implements StateExecutor {
    /** So that one batch's reads are in flight while another's answers are made. */
    private static final int THREADS = 3;

    private final LocalStore store;
    private final RecordCursors cursors;
    private final ExecutorService readers;
    private final AtomicInteger unanswered = new AtomicInteger();

    BatchExecutor(LocalStore store, RecordCursors cursors, ClassLoader userCode) {
        this.cursors = cursors;
        this.store = store;
        ThreadFactory threads = new ExecutorThreadFactory("piotree-state-reader");
        this.readers = Executors.newFixedThreadPool(THREADS, work -> {
            Thread thread = threads.newThread(work);
            // Serializers look up the job's classes through it.
            thread.setContextClassLoader(userCode);
            return thread;
        });
    }

    @Override
    public AsyncRequestContainer<StateRequest<?, ?, ?, ?>> createRequestContainer() {
        return new Batch();
    }

    @Override
    public CompletableFuture<Void> executeBatchRequests(AsyncRequestContainer<StateRequest<?, ?, ?, ?>> requests) {
        unanswered.incrementAndGet();
        return CompletableFuture.runAsync(() -> answer((Batch) requests), readers)
                .whenComplete((done, failure) -> unanswered.decrementAndGet());
    }

    private void answer(Batch batch) {
        try (Snapshot snapshot = store.snapshot()) {
            cursors.closeUnused();
            batch.answer(snapshot);
        } catch (Throwable e) {
            if (!readers.isShutdown()) {
                batch.fail(e);
            }
            throw new CompletionException(e);
        }
    }

    @Override
    public void executeRequestSync(StateRequest<?, ?, ?, ?> request) {
        Object answer = null;
        try {
            answer = AsyncState.unchecked(Batch.requestOf(request)::alone);
        } finally {
            // Even if it failed, or a caller who went on would never give up its key.
            Batch.futureOf(request).complete(answer);
        }
    }

    @Override
    public boolean fullyLoaded() {
        return unanswered.get() >= THREADS;
    }

    /** A batch that is being answered fails as the store closes, and nobody is told. */
    @Override
    public void shutdown() {
        readers.shutdownNow();
    }
}
