package io.piotree.engine.version;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Stride;
import io.piotree.io.DamagedFileException;
import io.piotree.opq.QueuedRanges;
import io.piotree.tree.node.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A walk that passes over deleted ranges unread, and fails where it comes to a loss. */
public final class GapWalk implements EntryCursor {
    /** Opens a walk of what lies beneath the ranges. */
    public interface Opener {
        EntryCursor open(Bounds bounds) throws IOException;
    }

    private final QueuedRanges deleted;
    private final List<Loss> losses;
    private final Opener opener;
    private final Path file;
    private @Nullable Bounds rest;
    private @Nullable EntryCursor stretch;

    public static EntryCursor open(QueuedRanges deleted, List<Loss> losses, Bounds walk, Opener opener, Path file)
            throws IOException {
        return deleted.isEmpty() && losses.isEmpty()
                ? opener.open(walk)
                : new GapWalk(deleted, losses, walk, opener, file);
    }

    private GapWalk(QueuedRanges deleted, List<Loss> losses, Bounds walk, Opener opener, Path file) {
        this.deleted = deleted;
        this.losses = losses;
        this.rest = walk;
        this.opener = opener;
        this.file = file;
    }

    @Override
    public @Nullable Entry next() throws IOException {
        Entry entry = stretch == null ? null : stretch.next();
        while (entry == null && rest != null) {
            close();
            Bounds gap = deleted.firstGap(rest);
            if (gap == null) {
                return null;
            }
            Bounds sound = beforeLosses(gap);
            rest = rest.after(sound);
            stretch = opener.open(sound);
            entry = stretch.next();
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
        for (Loss loss : losses) {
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
