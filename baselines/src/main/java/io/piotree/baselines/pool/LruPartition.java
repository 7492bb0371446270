package io.piotree.baselines.pool;

import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One part of the {@link BufferPool}, under its own monitor, which is never held across I/O. It passes its capacity
 * only while all its frames are pinned.
 */
final class LruPartition {
    private static final Page UNREAD = new Page(Cell.EMPTY);

    private final NodeStore store;
    private final LongSupplier capacity;
    // The least recently used comes first.
    private final Map<Integer, Frame> frames = new LinkedHashMap<>(16, 0.75f, true);

    LruPartition(NodeStore store, LongSupplier capacity) {
        this.store = store;
        this.capacity = capacity;
    }

    /** Pins the node, which is read unless it is here or is given as a new page. */
    Frame pin(int id, @Nullable Page fresh) {
        Frame frame;
        synchronized (this) {
            frame = settled(id);
            if (frame != null) {
                frame.pins++;
                return frame;
            }
            frame = new Frame(this, id, UNREAD);
            frame.pins = 1;
            frame.inTransit = true;
            frames.put(id, frame);
        }
        boolean arrived = false;
        try {
            trim();
            frame.page = fresh == null ? store.read(id) : fresh;
            arrived = true;
        } finally {
            endTransit(frame, arrived);
        }
        return frame;
    }

    synchronized int size() {
        return frames.size();
    }

    synchronized void unpin(Frame frame) {
        frame.pins--;
    }

    /** Evicts down to the capacity, writing back what is dirty. */
    void trim() {
        for (Frame victim = nextDirtyVictim(); victim != null; victim = nextDirtyVictim()) {
            boolean written = false;
            try {
                store.write(victim.id, victim.page);
                written = true;
            } finally {
                endTransit(victim, !written);
            }
        }
    }

    /** Pins each frame that may be dirty, once the writes under way have ended. */
    synchronized List<Frame> pinAll() {
        List<Frame> pinned = new ArrayList<>();
        for (int id : List.copyOf(frames.keySet())) {
            Frame frame = settled(id);
            if (frame != null) {
                frame.pins++;
                pinned.add(frame);
            }
        }
        return pinned;
    }

    synchronized void discard(int id) {
        frames.remove(id);
    }

    private synchronized @Nullable Frame nextDirtyVictim() {
        long excess = frames.size() - capacity.getAsLong();
        for (Iterator<Frame> oldest = frames.values().iterator(); excess > 0 && oldest.hasNext(); ) {
            Frame frame = oldest.next();
            if (frame.pins > 0) {
                continue;
            }
            excess--;
            if (!frame.dirty) {
                oldest.remove();
            } else if (!frame.inTransit) {
                frame.inTransit = true;
                return frame;
            }
        }
        return null;
    }

    private synchronized void endTransit(Frame frame, boolean stays) {
        frame.inTransit = false;
        if (!stays) {
            frames.remove(frame.id);
        }
        notifyAll();
    }

    private @Nullable Frame settled(int id) {
        boolean interrupted = false;
        Frame frame = frames.get(id);
        for (; frame != null && frame.inTransit; frame = frames.get(id)) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return frame;
    }
}
