package io.piotree.baselines.flash;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Frames by node id. The least recently used is written back and dropped to make room. */
final class BufferPool<F> {
    interface Backing<F> {
        F load(int id);

        /** Called while the frame is still in the pool. It may {@link BufferPool#peek}, and nothing else. */
        void writeBack(int id, F frame);
    }

    private final int capacity;
    private final Backing<F> backing;

    /** Oldest first. Not in access order, where a peek would count as a use. */
    private final Map<Integer, F> frames = new LinkedHashMap<>();

    private int newestId;
    private @Nullable F newest;

    BufferPool(int capacity, Backing<F> backing) {
        this.capacity = capacity;
        this.backing = backing;
    }

    /** The frame stays in the pool at least until two others have been asked for or put. */
    F get(int id) {
        if (newest != null && newestId == id) {
            return newest;
        }
        F frame = frames.get(id);
        if (frame == null) {
            makeRoom();
            frame = backing.load(id);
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
            backing.writeBack(oldest.getKey(), oldest.getValue());
            drop(oldest.getKey());
        }
    }
}
