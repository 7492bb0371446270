package io.piotree.kafka.stores;

import io.piotree.kafka.state.LocalState;
import io.piotree.kafka.state.Sink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.processor.StateStore;

/** Takes windows or sessions in, by their record keys. */
abstract class TimelineIntake implements Handle.Intake {
    private final Timeline timeline;

    TimelineIntake(Timeline timeline) {
        this.timeline = timeline;
    }

    /** Gives each record of a store of Kafka's own. */
    abstract void read(StateStore rocksDb, Path directory, boolean isLogged, Sink records) throws IOException;

    @Override
    public final void restore(Collection<ConsumerRecord<byte[], byte[]>> records, LocalState state) {
        if (!records.isEmpty()) {
            take(sink -> records.forEach(record -> sink.put(record.key(), record.value())), state);
        }
    }

    @Override
    public final void copy(StateStore rocksDb, Path directory, LocalState into) {
        take(
                sink -> {
                    try {
                        read(rocksDb, directory, into.placement().changelog() != null, sink);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e.getMessage(), e);
                    }
                },
                into);
    }

    private void take(Consumer<Sink> records, LocalState state) {
        state.putAllCommitted(sink -> records.accept((key, value) -> timeline.put(state, sink, key, value)));
    }
}
