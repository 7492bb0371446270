package io.piotree.baselines.flash;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Frames by node id. The least recently used is written back and dropped to make room. */
final class BufferPool<F> {
    private final int capacity;
    private final IntFunction<F> load;
    private final ObjIntConsumer<F> writeBack;

    /** Oldest first. Not in access order, where a peek would count as a use. */
    private final Map<Integer, F> frames = new LinkedHashMap<>();

    private int newestId;
    private @Nullable F newest;

    /** A frame is still in the pool while it is written back. That may {@link #peek}, and do nothing else. */
    BufferPool(int capacity, IntFunction<F> load, ObjIntConsumer<F> writeBack) {
        this.capacity = capacity;
        this.load = load;
        this.writeBack = writeBack;
    }

    /** The frame stays in the pool at least until two others have been asked for or put. */
    F get(int id) {
        if (newest != null && newestId == id) {
            return newest;
        }
        F frame = frames.get(id);
        if (frame == null) {
            makeRoom();
            frame = load.apply(id);
        }
        put(id, frame);
        return frame;
    }

    @Nullable
    F peek(int id) {
        return frames.get(id);
    }

    void put(int id, F frame) {
        if (frames.remove(id) == null) {
            makeRoom();
        }
        frames.put(id, frame);
        newestId = id;
        newest = frame;
    }

    /** Forgets a frame without writing it. */
    void drop(int id) {
        frames.remove(id);
        if (newestId == id) {
            newest = null;
        }
    }

    void makeRoom() {
        shrinkTo(capacity - 1);
    }

    void evictAll() {
        shrinkTo(0);
    }

    private void shrinkTo(int size) {
        while (frames.size() > size) {
            Map.Entry<Integer, F> oldest = frames.entrySet().iterator().next();
            writeBack.accept(oldest.getValue(), oldest.getKey());
            drop(oldest.getKey());
        }
    }
}
