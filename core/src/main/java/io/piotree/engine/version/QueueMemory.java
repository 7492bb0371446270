package io.piotree.engine.version;

import io.piotree.opq.Page;
import io.piotree.opq.QueueEditor;
import io.piotree.slab.Slabs;
import io.piotree.slab.SwapExtent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The OPQ's memory. A page that the latest version has let go of is kept until no pinned version can reach it: in
 * memory while there are few such, and then on the disk. Guarded by the write lock.
 */
public final class QueueMemory implements AutoCloseable {
    /** On the heap, beside {@link Page#HEAP_BYTES}. */
    private static final int SWAPPED_BYTES = 32;

    private static final class PastEra {
        final Epoch pins;

        /** Its versions have no page that a later change made. */
        final long lastChange;

        // The pages for which this is the latest era that may still reach them.
        final Deque<Page> inMemory = new ArrayDeque<>();
        final List<Page> onDisk = new ArrayList<>();

        PastEra(Epoch pins, long lastChange) {
            this.pins = pins;
            this.lastChange = lastChange;
        }
    }

    private final Slabs slabs = new Slabs();
    private final QueueEditor editor;

    /** Oldest first. */
    private final List<PastEra> eras = new ArrayList<>();

    /** What the present era has let go of. */
    private final List<Page> retired = new ArrayList<>();

    private final Consumer<Page> retire = this::retire;
    private long retiredBytes;
    private volatile long keptBytes;
    private long swapped;

    public QueueMemory(int speriod, int pageBytes, long queueBytes) {
        editor = new QueueEditor(slabs, speriod, pageBytes, queueBytes);
    }

    public QueueEditor editor() {
        return editor;
    }

    /** To be called with each new version. Returns how much the present era has let go of. */
    public long afterChange() {
        editor.publish(retire);
        slabs.compactIfWorthIt();
        return retiredBytes;
    }

    /** Has the latest version take the place of all that went before, with none of their pages. Call in its change. */
    public void retireAllEarlier() {
        Set<Page> known = Collections.newSetFromMap(new IdentityHashMap<>());
        known.addAll(retired);
        eras.forEach(era -> known.addAll(era.inMemory));
        pagesWhere(page -> page.born() < editor.change() && !known.contains(page))
                .forEach(this::retire);
    }

    /** Frees what a change that has failed made. */
    public void abandonChange() {
        pagesWhere(page -> page.born() == editor.change()).forEach(slabs::free);
        slabs.compact();
    }

    /**
     * Frees what no reader has. If the present era has let go of anything, it is ended first, by having the latest
     * version published again in a new one.
     */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the write lock.
    public void reclaim(Version ended, Consumer<Version> publisher) {
        if (!retired.isEmpty()) {
            PastEra era = new PastEra(ended.era(), editor.change() - 1);
            era.inMemory.addAll(retired);
            publisher.accept(ended.inNewEra());
            ended.era().close();
            eras.add(era);
            keptBytes += retiredBytes;
            retired.clear();
            retiredBytes = 0;
        }
        for (int i = eras.size() - 1; i >= 0; i--) {
            if (eras.get(i).pins.isOver()) {
                end(eras.remove(i), i == 0 ? null : eras.get(i - 1));
            }
        }
        slabs.compactIfWorthIt();
    }

    /** The memory of the pages that only past eras have. Any thread may ask. */
    public long keptBytes() {
        return keptBytes;
    }

    /** All that the slabs take, and the heap for the pages that are on the disk. */
    public long bytes() {
        return slabs.bytes() + slabs.count() * Page.HEAP_BYTES + swapped * (Page.HEAP_BYTES + SWAPPED_BYTES);
    }

    /** The part of that which the queues can grow into. */
    public long idleBytes() {
        return slabs.idleBytes();
    }

    /** Kept pages that are likely to be kept longest: at least one if there is any, and about so many bytes. */
    public List<Page> oldest(long bytes) {
        List<Page> pages = new ArrayList<>();
        long left = bytes;
        for (Iterator<PastEra> each = eras.iterator(); left > 0 && each.hasNext(); ) {
            for (Iterator<Page> kept = each.next().inMemory.iterator(); left > 0 && kept.hasNext(); ) {
                pages.add(kept.next());
                left -= pages.get(pages.size() - 1).capacity();
            }
        }
        return pages;
    }

    /** Takes the durable image of some pages. Those that are still kept leave memory. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the write lock.
    public void swapOut(List<Page> pages, byte[] image, SwapExtent extent) {
        int at = 0;
        for (int i = 0; i < pages.size(); i++) {
            Page page = pages.get(i);
            if (page.bytes() != null) {
                slabs.swapOut(page, extent.copyAt(image, i, at, page.capacity()));
                keptBytes -= page.capacity();
                swapped++;
            }
            at += page.capacity();
        }
        for (PastEra era : eras) {
            era.inMemory.removeIf(page -> page.bytes() == null && era.onDisk.add(page));
        }
    }

    @Override
    public void close() {
        eras.forEach(era -> end(era, null));
        eras.clear();
        slabs.close();
    }

    private void retire(Page page) {
        retired.add(page);
        retiredBytes += page.capacity();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the write lock.
    private void end(PastEra era, @Nullable PastEra older) {
        for (Page page : era.inMemory) {
            if (older != null && page.born() <= older.lastChange) {
                older.inMemory.add(page);
            } else {
                keptBytes -= page.capacity();
                slabs.free(page);
            }
        }
        for (Page page : era.onDisk) {
            if (older != null && page.born() <= older.lastChange) {
                older.onDisk.add(page);
            } else {
                swapped--;
                slabs.free(page);
            }
        }
    }

    private List<Page> pagesWhere(Predicate<Page> wanted) {
        return slabs.blocks().stream().map(Page.class::cast).filter(wanted).toList();
    }
}
