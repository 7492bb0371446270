package io.piotree.micrometer;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.piotree.PioStore;
import io.piotree.Statistics;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.DoubleAccumulator;

/**
 * Publishes a store's {@link Statistics} as meters whose names start with {@code piotree.}, tagged with {@code store}.
 *
 * <pre>{@code
 * new StoreMetrics(store, "orders").bindTo(registry);
 * }</pre>
 *
 * <p>Neither the binder nor its meters keep the store from being collected. Once the store is closed, its gauges are
 * NaN and its counters stay at their last readings. Binding a name again takes over its meters, so a store that is
 * reopened needs only a new binder. Safe across threads.
 */
public final class StoreMetrics implements MeterBinder, AutoCloseable {
    private static final String PREFIX = "piotree.";
    private static final String STORE = "store";

    private final WeakReference<PioStore> store;
    private final String name;
    /** Guarded by this object's monitor. */
    private final List<Binding> bindings = new ArrayList<>();

    /** The name is the value of the {@code store} tag, which tells this store from others in a registry. */
    public StoreMetrics(PioStore store, String name) {
        this.store = new WeakReference<>(requireNonNull(store, "store"));
        this.name = requireNonNull(name, "name");
    }

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        // A registry would keep the old meters and ignore the new.
        for (Meter meter : registry.getMeters()) {
            if (meter.getId().getName().startsWith(PREFIX)
                    && name.equals(meter.getId().getTag(STORE))) {
                registry.remove(meter);
            }
        }
        Binding binding = new Binding(registry);
        bindings.add(binding);
        Meters.ALL.forEach(binding::add);
    }

    /** Removes its meters from the registries that it was bound to. The store is left as it is. */
    @Override
    public synchronized void close() {
        bindings.forEach(Binding::remove);
        bindings.clear();
    }

    private double read(Meters.Definition definition) {
        PioStore open = store.get();
        try {
            return open == null ? Double.NaN : definition.reading().applyAsDouble(open.statistics());
        } catch (IllegalStateException closed) {
            return Double.NaN;
        }
    }

    private double count(Meters.Definition definition, DoubleAccumulator last) {
        double now = read(definition);
        if (!Double.isNaN(now)) {
            last.accumulate(now);
        }
        return last.get();
    }

    private final class Binding {
        private final MeterRegistry registry;
        private final List<Meter> meters = new ArrayList<>();

        Binding(MeterRegistry registry) {
            this.registry = registry;
        }

        void add(Meters.Definition definition) {
            Meters.Family family = definition.family();
            String id = PREFIX + family.name();
            Tags tags = definition.tags().and(STORE, name);
            if (family.cumulative()) {
                DoubleAccumulator last = new DoubleAccumulator(Math::max, 0);
                // A counter holds its object weakly, so the function captures that to keep it.
                meters.add(FunctionCounter.builder(id, last, ignored -> count(definition, last))
                        .tags(tags)
                        .baseUnit(family.unit())
                        .description(family.description())
                        .register(registry));
            } else {
                meters.add(Gauge.builder(id, () -> read(definition))
                        .tags(tags)
                        .baseUnit(family.unit())
                        .description(family.description())
                        .register(registry));
            }
        }

        /** Meters are equal by name and tags, and those of a later binder must stay. */
        void remove() {
            Set<Meter> present = Collections.newSetFromMap(new IdentityHashMap<>());
            present.addAll(registry.getMeters());
            meters.stream().filter(present::contains).forEach(registry::remove);
        }
    }
}
