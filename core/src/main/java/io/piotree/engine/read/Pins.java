package io.piotree.engine.read;

import io.piotree.engine.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The open snapshots and cursors, in lists that threads seldom share. Safe across threads. */
public final class Pins {
    private static final int LISTS = 4 * Runtime.getRuntime().availableProcessors();

    /** Guarded by its monitor, as are the links of its pins. */
    static final class Chain {
        private @Nullable Pin first;

        @SuppressWarnings("unused") // They keep neighbours off its line of the processor's cache.
        private long p0, p1, p2, p3, p4, p5, p6;

        synchronized void add(Pin pin) {
            pin.next = first;
            if (first != null) {
                first.previous = pin;
            }
            first = pin;
        }

        synchronized void remove(Pin pin) {
            if (pin.previous == null) {
                first = pin.next;
            } else {
                pin.previous.next = pin.next;
            }
            if (pin.next != null) {
                pin.next.previous = pin.previous;
            }
            // Or a cursor that is closed, and kept, would keep others.
            pin.previous = null;
            pin.next = null;
        }

        synchronized void addTo(List<Pin> all) {
            for (Pin pin = first; pin != null; pin = pin.next) {
                all.add(pin);
            }
        }
    }

    private final Chain[] chains = Stream.generate(Chain::new).limit(LISTS).toArray(Chain[]::new);
    private final Handles handles;
    private final Consumer<Version> whenUnpinned;

    public Pins(Handles handles, Consumer<Version> whenUnpinned) {
        this.handles = handles;
        this.whenUnpinned = whenUnpinned;
    }

    public Handles handles() {
        return handles;
    }

    Chain chainOfThisThread() {
        return chains[Math.floorMod(System.identityHashCode(Thread.currentThread()), LISTS)];
    }

    void afterUnpin(Version version) {
        whenUnpinned.accept(version);
    }

    public int count() {
        handles.releaseDropped();
        return all().size();
    }

    public void endAll() {
        all().forEach(Pin::end);
    }

    private List<Pin> all() {
        List<Pin> all = new ArrayList<>();
        for (Chain chain : chains) {
            chain.addTo(all);
        }
        return all;
    }
}
