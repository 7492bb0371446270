package io.piotree.flink.async;

import static java.util.Objects.requireNonNullElse;

import io.piotree.flink.store.Table;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.asyncprocessing.RecordContext;
import org.apache.flink.runtime.asyncprocessing.StateExecutionController;
import org.apache.flink.runtime.asyncprocessing.StateRequestType;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.v2.internal.InternalKeyedState;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * What the asynchronous states have in common. Each call takes its key and namespace as they are when it is made. A
 * read then waits for a batch, and a write only for its {@link Order}.
 */
abstract class AsyncState<K, N, V> implements InternalKeyedState<K, N, V> {
    /**
     * A state's table, and what its keys are made of. The builder belongs to the task's thread.
     *
     * @param isOfWindows whether it has the contents of the windows of Flink's window operator
     */
    record Place<K, N>(
            StateExecutionController<K> controller,
            SerializedCompositeKeyBuilder<K> keys,
            RecordCursors cursors,
            Table table,
            TypeSerializer<N> namespaces,
            N defaultNamespace,
            boolean isOfWindows) {}

    final Place<K, N> place;

    AsyncState(Place<K, N> place) {
        this.place = place;
    }

    @Override
    public final void setCurrentNamespace(N namespace) {
        record().setNamespace(this, namespace);
    }

    @Override
    public StateFuture<Void> asyncClear() {
        byte[] key = key();
        return write(() -> place.table().delete(key));
    }

    @Override
    public void clear() {
        byte[] key = key();
        run(() -> place.table().delete(key));
    }

    final byte[] key() {
        return keyIn(requireNonNullElse(record().getNamespace(this), place.defaultNamespace()));
    }

    final byte[] keyIn(N namespace) {
        RecordContext<K> record = record();
        place.keys().setKeyAndKeyGroup(record.getKey(), record.getKeyGroup());
        return place.keys().buildCompositeKeyNamespace(namespace, place.namespaces());
    }

    final List<byte[]> keysIn(@Nullable Collection<N> namespaces) {
        return namespaces == null
                ? List.of()
                : namespaces.stream().filter(Objects::nonNull).map(this::keyIn).toList();
    }

    final <T> StateFuture<T> get(byte[] key, Request.Answer<byte[], T> answer) {
        return read(new Request.Get<>(place.table(), key, answer));
    }

    final <T> StateFuture<T> read(Request.Read<T> request) {
        Calls calls = calls();
        return calls.settle() ? submitAtOnce(request) : calls.on(this).read(() -> submit(request));
    }

    final StateFuture<Void> write(ThrowingRunnable<Exception> work) {
        Calls calls = calls();
        return calls.settle() ? submitAtOnce(nowOf(work)) : calls.on(this).write(() -> submitAtOnce(nowOf(work)));
    }

    /** A read, and then a write on the task's thread, as one call. */
    final <T> StateFuture<Void> change(Request.Read<T> request, ThrowingConsumer<T, Exception> work) {
        Calls calls = calls();
        return calls.settle()
                ? this.<T>submitAtOnce(request).thenAccept(work)
                : calls.on(this).write(() -> submit(request).thenAccept(work));
    }

    final Calls calls() {
        return Calls.of(record());
    }

    /** For a synchronous call. As with any backend, it does not wait for the record's asynchronous ones. */
    final <T> T call(Callable<T> work) {
        return place.controller().handleRequestSync(this, StateRequestType.CUSTOMIZED, new Request.Now(work));
    }

    final void run(ThrowingRunnable<Exception> work) {
        place.controller().handleRequestSync(this, StateRequestType.CUSTOMIZED, nowOf(work));
    }

    /** Flink's interfaces let no checked exception through. */
    static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
        }
    }

    /** For the next batch. */
    final <T> StateFuture<T> submit(Request.Read<T> request) {
        return place.controller().handleRequest(this, StateRequestType.CUSTOMIZED, request);
    }

    /** It is answered on this thread, and before this returns unless another record has the key. */
    private <T> StateFuture<T> submitAtOnce(Request request) {
        return place.controller().handleRequest(this, StateRequestType.CUSTOMIZED, true, request, false);
    }

    private static Request.Now nowOf(ThrowingRunnable<Exception> work) {
        return new Request.Now(() -> {
            work.run();
            return null;
        });
    }

    final RecordContext<K> record() {
        RecordContext<K> record = place.controller().getCurrentContext();
        if (record == null) {
            throw new IllegalStateException("No key is set. Keyed state can be used only for a record or a timer.");
        }
        return record;
    }
}
