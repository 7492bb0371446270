package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.flink.checkpoint.Sizes;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.runtime.asyncprocessing.EpochManager;
import org.apache.flink.runtime.asyncprocessing.RecordContext;
import org.apache.flink.runtime.asyncprocessing.StateExecutionController;
import org.apache.flink.runtime.asyncprocessing.declare.DeclarationManager;
import org.apache.flink.runtime.state.AsyncKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.runtime.tasks.StreamTaskActionExecutor;
import org.apache.flink.streaming.runtime.tasks.mailbox.MailboxExecutorImpl;
import org.apache.flink.streaming.runtime.tasks.mailbox.TaskMailboxImpl;
import org.apache.flink.util.function.ThrowingRunnable;

/** An operator's task, as far as asynchronous state needs one: a mailbox, and Flink's controller. */
final class AsyncTask implements AutoCloseable {
    final AsyncKeyedStateBackend<Integer> backend;

    private final StateExecutionController<Integer> controller;
    private final MailboxExecutor mailbox =
            new MailboxExecutorImpl(new TaskMailboxImpl(), 0, StreamTaskActionExecutor.IMMEDIATE);
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

    AsyncTask(Slot slot, int batch, KeyedStateHandle... restored) throws Exception {
        backend = Slot.backend(Sizes.USUAL).createAsyncKeyedStateBackend(slot.parameters(Slot.ALL, List.of(restored)));
        controller = new StateExecutionController<>(
                mailbox,
                (message, cause) -> {
                    failures.add(cause);
                    // As a task fails: whoever waits for the record gives up.
                    mailbox.execute(
                            () -> {
                                throw new IllegalStateException(message, cause);
                            },
                            "failure");
                },
                backend.createStateExecutor(),
                new DeclarationManager(),
                EpochManager.ParallelMode.SERIAL_BETWEEN_EPOCH,
                Slot.KEY_GROUPS,
                batch,
                0,
                4 * batch,
                backend,
                null);
        backend.setup(controller);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    <S extends org.apache.flink.api.common.state.v2.State> S state(
            org.apache.flink.api.common.state.v2.StateDescriptor<?> descriptor) throws Exception {
        return backend.getOrCreateKeyedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    /** It runs once the key's earlier records are done. */
    void process(int key, ThrowingRunnable<Exception> function) {
        RecordContext<Integer> record = controller.buildContext(new Object(), key);
        record.retain();
        controller.setCurrentContext(record);
        controller.syncPointRequestWithCallback(function, false);
        record.release();
    }

    void drain() {
        controller.drainInflightRecords(0);
        assertThat(failures).isEmpty();
    }

    @Override
    public void close() throws IOException {
        controller.close();
        backend.close();
        backend.dispose();
    }
}
