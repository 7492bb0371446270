package io.piotree.engine.read;

import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Stride;
import io.piotree.io.DamagedFileException;
import io.piotree.tree.node.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** prange over a tree's leaves that passes over its queued range deletes unread, and fails where it comes to a loss. */
final class LeafWalk implements EntryCursor {
    private final TreeState tree;
    private final Function<Bounds, @Nullable EntryCursor> opener;
    private final Path file;
    private @Nullable Bounds rest;
    private @Nullable EntryCursor stretch;

    /** {@code opener} gives null if the tree has no leaves. */
    LeafWalk(TreeState tree, Bounds walk, Function<Bounds, @Nullable EntryCursor> opener, Path file) {
        this.tree = tree;
        this.rest = walk;
        this.opener = opener;
        this.file = file;
    }

    @Override
    public @Nullable Entry next() throws IOException {
        Entry entry = stretch == null ? null : stretch.next();
        while (entry == null && rest != null) {
            close();
            Bounds gap = tree.ranges().firstGap(rest);
            if (gap == null) {
                return null;
            }
            Bounds sound = beforeLosses(gap);
            rest = rest.after(sound);
            stretch = opener.apply(sound);
            entry = stretch == null ? null : stretch.next();
        }
        return entry;
    }

    @Override
    public @Nullable Stride stride(@Nullable Entry stop) {
        return stretch == null ? null : stretch.stride(stop);
    }

    @Override
    public void close() {
        if (stretch != null) {
            stretch.close();
            stretch = null;
        }
    }

    private Bounds beforeLosses(Bounds gap) throws DamagedFileException {
        Bounds sound = gap;
        for (Loss loss : tree.losses()) {
            if (loss.keys().overlaps(sound.low(), sound.high())) {
                sound = sound.before(loss.keys());
                if (sound == null) {
                    throw loss.damage(file);
                }
            }
        }
        return sound;
    }
}
