package io.piotree.flink.state;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Walks one map a page at a time, and holds no cursor between calls, since nobody would close it. */
final class MapIterator<R> implements Iterator<R> {
    private final Maps<?, ?> maps;
    private final Maps.View<R> view;

    private @Nullable Page page;
    private int next;
    private boolean isNextShown;
    private byte @Nullable [] removable;

    MapIterator(Maps<?, ?> maps, Page first, Maps.View<R> view) {
        this.maps = maps;
        this.page = first;
        this.view = view;
    }

    @Override
    public boolean hasNext() {
        while (!isNextShown && page != null) {
            if (next == page.entries().size()) {
                page = page.next(maps.table());
                next = 0;
            } else if (maps.isShown(page.entries().get(next).getValue())) {
                isNextShown = true;
            } else {
                next++;
            }
        }
        return isNextShown;
    }

    @Override
    public @Nullable R next() {
        if (!hasNext() || page == null) {
            throw new NoSuchElementException();
        }
        Map.Entry<byte[], byte[]> stored = page.entries().get(next++);
        isNextShown = false;
        removable = stored.getKey();
        try {
            return view.of(page.prefix(), stored);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void remove() {
        if (removable == null) {
            throw new IllegalStateException("remove() must follow next()");
        }
        maps.table().delete(removable);
        removable = null;
    }
}
