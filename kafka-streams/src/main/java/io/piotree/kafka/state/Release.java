package io.piotree.kafka.state;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.StateStore;

/** What the release of Kafka Streams on the class path can do. It is told by its methods, not by its number. */
public final class Release {
    /** From 4.2, a restore skips what a store says has expired. */
    public static final boolean ASKS_RETENTION = has("org.apache.kafka.streams.state.internals.WithRetentionPeriod");

    /** From 4.3. */
    public static final boolean HAS_HEADERS = has("org.apache.kafka.streams.state.HeadersBytesStore");

    /** From 4.3, a store keeps its own offsets. Before that they are in the {@link CheckpointFile}. */
    public static final boolean GIVES_OFFSETS = storesHave("committedOffset");

    /** From 4.4, Kafka can commit the stores with each transaction, and bounds what they hold back. */
    public static final boolean HAS_TRANSACTIONS = storesHave("approximateNumUncommittedBytes");

    private Release() {}

    /**
     * Refuses a release that these stores would fail on only once records came.
     *
     * @throws IllegalStateException with what is lacking
     */
    public static void check(List<Class<?>> stores) {
        try {
            KafkaInternals.link();
            for (Class<?> store : stores) {
                for (Method method : store.getMethods()) {
                    // 3.9 still declares one for its old context, and never calls it.
                    if (Modifier.isAbstract(method.getModifiers()) && !isOldInit(method)) {
                        throw new AbstractMethodError(method.toString());
                    }
                }
            }
        } catch (LinkageError | ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "This piotree-kafka-streams works with Kafka Streams 3.9 to 4.4, and not with the release on the"
                            + " class path. Use a newer piotree-kafka-streams. The two differ in " + e.getMessage(),
                    e);
        }
    }

    private static boolean isOldInit(Method method) {
        return method.getName().equals("init")
                && method.getParameterTypes()[0].getName().endsWith(".processor.ProcessorContext");
    }

    private static boolean has(String type) {
        return StateStore.class.getResource("/" + type.replace('.', '/') + ".class") != null;
    }

    private static boolean storesHave(String method) {
        return Stream.of(StateStore.class.getMethods())
                .anyMatch(each -> each.getName().equals(method));
    }
}
