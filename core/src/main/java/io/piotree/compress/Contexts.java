package io.piotree.compress;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a few of what is dear to make, in slots that threads seldom share. Safe across threads. */
final class Contexts<T> {
    /** So that no two slots are in one line of the processor's cache. */
    private static final int STRIDE = 16;

    private final int slots = 2 * Runtime.getRuntime().availableProcessors() + 1;
    private final AtomicReferenceArray<@Nullable T> idle = new AtomicReferenceArray<>(slots * STRIDE);
    private final Supplier<T> maker;
    private final Consumer<T> closer;

    Contexts(Supplier<T> maker, Consumer<T> closer) {
        this.maker = maker;
        this.closer = closer;
    }

    T take() {
        T context = idle.getAndSet(ownSlot(), null);
        return context != null ? context : maker.get();
    }

    void giveBack(T context) {
        close(idle.getAndSet(ownSlot(), context));
    }

    void closeIdle() {
        for (int slot = 0; slot < slots; slot++) {
            close(idle.getAndSet(slot * STRIDE, null));
        }
    }

    private void close(@Nullable T context) {
        if (context != null) {
            closer.accept(context);
        }
    }

    private int ownSlot() {
        return Math.floorMod(System.identityHashCode(Thread.currentThread()), slots) * STRIDE;
    }
}
