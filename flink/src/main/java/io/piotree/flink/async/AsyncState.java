package io.piotree.flink.async;

import static java.util.Objects.requireNonNullElse;

import io.piotree.flink.store.Table;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.state.StateFutureUtils;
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
 * What the asynchronous states have in common. A read waits for a batch. A write needs no disk, and so is made at once.
 *
 * <p>The key that a method takes is that of the entry which the call concerns; or null, for a call that concerns
 * several.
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
        return write(key, () -> place.table().delete(key));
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

    final <T> StateFuture<T> get(byte[] key, Read.OfValue<T> answer) {
        return read(key, new Read.Get<>(place.table(), key, answer));
    }

    final <T> StateFuture<T> read(byte @Nullable [] key, Read<T> read) {
        Calls calls = calls();
        if (calls.cannotWait()) {
            return atOnce(key, read);
        }
        Pending pending = calls.on(this);
        if (pending.hasChanges()) {
            atOnce(key, () -> null);
        }
        pending.add(key, false, read::settle);
        return inBatch(read);
    }

    final StateFuture<Void> write(byte @Nullable [] key, ThrowingRunnable<Exception> work) {
        return atOnce(key, requestFor(work));
    }

    /** A read, and then a write on the task's thread, as one call. */
    final <T> StateFuture<Void> change(byte @Nullable [] key, Read<T> read, ThrowingConsumer<T, Exception> work) {
        AtomicBoolean isMade = new AtomicBoolean();
        Pending pending = calls().on(this);
        if (!pending.isEmpty()) {
            atOnce(key, () -> null);
        }
        pending.add(key, true, () -> {
            if (!isMade.getAndSet(true)) {
                work.accept(read.alone());
            }
        });
        StateFuture<Void> made = inBatch(read).thenAccept(answer -> {
            if (!isMade.getAndSet(true)) {
                work.accept(answer);
            }
        });
        // It has no answer, and whatever depends on it settles it. The record is still not done until it is made.
        return calls().cannotWait() ? StateFutureUtils.completedVoidFuture() : made;
    }

    /** For a synchronous call. */
    final <T> T call(Request<T> work) {
        return place.controller().handleRequestSync(this, StateRequestType.CUSTOMIZED, settling(null, work));
    }

    final void run(ThrowingRunnable<Exception> work) {
        call(requestFor(work));
    }

    final Calls calls() {
        return Calls.of(record());
    }

    final RecordContext<K> record() {
        RecordContext<K> record = place.controller().getCurrentContext();
        if (record == null) {
            throw new IllegalStateException("No key is set. Keyed state can be used only for a record or a timer.");
        }
        return record;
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

    private <T> StateFuture<T> inBatch(Read<T> read) {
        return place.controller().handleRequest(this, StateRequestType.CUSTOMIZED, read);
    }

    /** It is done on this thread, and before this returns unless another record has the key. */
    private <T> StateFuture<T> atOnce(byte @Nullable [] key, Request<T> request) {
        return place.controller().handleRequest(this, StateRequestType.CUSTOMIZED, true, settling(key, request), false);
    }

    private <T> Request<T> settling(byte @Nullable [] key, Request<T> request) {
        Pending pending = calls().on(this);
        return () -> {
            pending.settle(key);
            return request.alone();
        };
    }

    private static Request<Void> requestFor(ThrowingRunnable<Exception> work) {
        return () -> {
            work.run();
            return null;
        };
    }
}
