package io.piotree.engine.read;

import io.piotree.engine.version.Version;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A {@link PinnedView}'s hold on its version. Any thread may end it. */
final class Pin extends Handles.Handle {
    private final Pins readers;
    private final AtomicReference<@Nullable Version> version;
    private final AtomicReference<@Nullable Runnable> whenEnded = new AtomicReference<>();

    final Pins.Chain chain;

    // Both guarded by the chain.
    @Nullable
    Pin previous;

    @Nullable
    Pin next;

    /** Takes over a pin of the version. */
    Pin(Pins readers, PinnedView owner, Version pinned, String what) {
        super(readers.handles(), owner, what);
        this.readers = readers;
        this.chain = readers.chainOfThisThread();
        this.version = new AtomicReference<>(pinned);
    }

    /** Null once it has ended. */
    @Nullable
    Version version() {
        return version.get();
    }

    @Override
    public boolean end() {
        Version pinned = version.getAndSet(null);
        if (pinned != null) {
            pinned.unpin();
            chain.remove(this);
            readers.afterUnpin(pinned);
            runWhenEnded();
        }
        return pinned != null;
    }

    void whenEnded(Runnable action) {
        whenEnded.updateAndGet(earlier -> earlier == null
                ? action
                : () -> {
                    earlier.run();
                    action.run();
                });
        if (version.get() == null) {
            runWhenEnded();
        }
    }

    private void runWhenEnded() {
        Runnable action = whenEnded.getAndSet(null);
        if (action != null) {
            action.run();
        }
    }
}
