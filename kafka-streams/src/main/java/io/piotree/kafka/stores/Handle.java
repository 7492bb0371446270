package io.piotree.kafka.stores;

import static java.lang.System.Logger.Level.ERROR;

import io.piotree.StoreException;
import io.piotree.kafka.state.KafkaInternals;
import io.piotree.kafka.state.Layout;
import io.piotree.kafka.state.LocalState;
import io.piotree.kafka.state.Placement;
import io.piotree.kafka.state.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.LockException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A store's {@link LocalState} while it is open, with Kafka's exceptions for ours. Kafka opens the same store again
 * when it revives a task.
 *
 * <p>The monitor orders writes, commits and closing, and ties a query's answer to its position. Plain reads take no
 * lock.
 */
final class Handle {
    private static final System.Logger LOG = System.getLogger("io.piotree.kafka");

    /** How a kind of store takes in what it has not been given by its own calls. */
    interface Intake {
        void restore(Collection<ConsumerRecord<byte[], byte[]>> records, LocalState state);

        /** As {@link Plan#copy}. */
        void copy(StateStore rocksDb, Path directory, LocalState into) throws IOException;
    }

    private record Open(LocalState state, StateStoreContext context, Runnable dropped) {}

    private record SpecPlan(Spec spec, boolean needsItsSegments, Intake intake) implements Plan {
        @Override
        public Layout layout() {
            // Under the cache all reads are by key.
            return new Layout(spec.kind(), spec.format(), spec.segmentMillis(), spec.byTime() && !needsItsSegments);
        }

        @Override
        public long retention() {
            return spec.retention();
        }

        @Override
        public StateStore rocksDb() {
            return spec.rocksDb().get();
        }

        @Override
        public void copy(StateStore rocksDb, Path directory, LocalState into) throws IOException {
            intake.copy(rocksDb, directory, into);
        }
    }

    final Spec spec;

    // Written under the monitor.
    private volatile @Nullable Open open;

    Handle(Spec spec) {
        this.spec = spec;
    }

    synchronized void init(StateStoreContext context, StateStore root, Intake intake) {
        Runnable dropped = spec.kind() == Layout.Kind.KEY_VALUE ? () -> {} : KafkaInternals.droppedRecords(context);
        open = new Open(
                openState(new SpecPlan(spec, KafkaInternals.isCached(root), intake), context), context, dropped);
        try {
            context.register(
                    root,
                    KafkaInternals.restoreCallback(
                            context,
                            (records, reached) -> change(state -> {
                                intake.restore(records, state);
                                state.restored(reached);
                            })));
        } catch (RuntimeException | Error e) {
            // Kafka closes only the stores that it has registered.
            close();
            throw e;
        }
    }

    private LocalState openState(Plan plan, StateStoreContext context) {
        Placement placement = Placement.of(spec.name(), spec.kind(), context);
        try {
            return LocalState.open(placement, plan, context);
        } catch (IOException | StoreException | IllegalStateException | IllegalArgumentException e) {
            waitIfFailingWipes(placement, e);
            throw new ProcessorStateException(placement + " cannot be opened: " + e.getMessage(), e);
        } catch (RuntimeException | Error e) {
            waitIfFailingWipes(placement, e);
            throw e;
        }
    }

    /**
     * Under exactly-once, a thread that fails wipes the directories of all its tasks. The one exception that leaves
     * them alone for good is that for a lock: Kafka keeps the task, and tries again later. It logs that only as
     * information.
     */
    private static void waitIfFailingWipes(Placement placement, Throwable cause) {
        if (placement.exactlyOnce()) {
            String reason = cause instanceof Exception ? cause.getMessage() : cause.toString();
            String message = placement + " cannot be opened, and its task cannot start until it can: " + reason;
            LOG.log(ERROR, message);
            throw new LockException(message, cause);
        }
    }

    boolean isOpen() {
        return open != null;
    }

    LocalState state() {
        return current().state();
    }

    <T extends @Nullable Object> T call(Function<LocalState, T> action) {
        LocalState state = state();
        try {
            return action.apply(state);
        } catch (StoreException | IllegalArgumentException | IllegalStateException e) {
            throw failure(state, e);
        }
    }

    synchronized void change(Consumer<LocalState> action) {
        call(state -> {
            action.accept(state);
            return state;
        });
    }

    /** A change that is made for the record which is being processed. */
    synchronized void write(Consumer<LocalState> action) {
        change(action);
        Open current = current();
        RecordMetadata input = current.context().recordMetadata().orElse(null);
        // A punctuator's writes come from no topic.
        if (input != null && input.topic() != null) {
            current.state().position(false).withComponent(input.topic(), input.partition(), input.offset());
        }
    }

    /** Counts a write that came too late to be kept. */
    void drop() {
        current().dropped().run();
    }

    synchronized void close() {
        Open closing = open;
        if (closing != null) {
            open = null;
            try {
                closing.state().close();
            } catch (StoreException e) {
                throw failure(closing.state(), e);
            }
        }
    }

    /** A reader that meets a closed store gets the exception that tells it to look the store up again. */
    @SuppressWarnings("ReferenceEquality")
    RuntimeException failure(LocalState state, RuntimeException cause) {
        Open current = open;
        boolean closed = current == null || current.state() != state;
        return closed && cause instanceof IllegalStateException
                ? new InvalidStateStoreException(state.placement() + " has been closed", cause)
                : new ProcessorStateException(state.placement() + ": " + cause.getMessage(), cause);
    }

    private Open current() {
        Open current = open;
        if (current == null) {
            throw new InvalidStateStoreException("State store " + spec.name() + " is not open");
        }
        return current;
    }
}
