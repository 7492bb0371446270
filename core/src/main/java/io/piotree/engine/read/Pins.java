package io.piotree.engine.read;

import io.piotree.engine.version.Version;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The open snapshots and cursors. Safe across threads. */
public final class Pins {
    private final Set<Pin> open = ConcurrentHashMap.newKeySet();
    private final Handles handles;
    private final Consumer<Version> whenUnpinned;

    public Pins(Handles handles, Consumer<Version> whenUnpinned) {
        this.handles = handles;
        this.whenUnpinned = whenUnpinned;
    }

    public Handles handles() {
        return handles;
    }

    void add(Pin pin) {
        open.add(pin);
    }

    void remove(Pin pin, Version version) {
        open.remove(pin);
        whenUnpinned.accept(version);
    }

    public int count() {
        handles.releaseDropped();
        return open.size();
    }

    public void endAll() {
        open.forEach(Pin::end);
    }
}
