package io.piotree.engine.backup;

import static java.util.Objects.requireNonNull;

import io.piotree.cipher.Encryption;
import io.piotree.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The generation that a new one builds on. Whatever cannot be read of it is only so much more to write. */
final class Earlier implements Closeable {
    private final StoredGeneration generation;
    private final ManifestBody body;
    private final long millis;

    /** The packs that are there, and of the right length. */
    private final Set<Long> whole = new HashSet<>();

    private ManifestBody.@Nullable Tree tree;

    private Earlier(StoredGeneration generation) throws IOException {
        this.generation = generation;
        millis = generation.body().finish().millis();
        body = generation.body();
        tree = body.nextTree();
        generation.summary().packs().forEach((id, pack) -> {
            try {
                generation.packs().checkLength(id, pack);
                whole.add(id);
            } catch (IOException e) {
                // Its ranges are written afresh.
            }
        });
    }

    /** The last whose manifest is intact and under this data key, or null. */
    static @Nullable Earlier find(Disk disk, List<ManifestName> oldestFirst, Encryption encryption) throws IOException {
        for (int i = oldestFirst.size() - 1; i >= 0; i--) {
            StoredGeneration generation = null;
            try {
                generation = new StoredGeneration(disk, Summary.read(disk, oldestFirst.get(i)), encryption);
                return new Earlier(generation);
            } catch (IOException e) {
                if (generation != null) {
                    generation.close();
                }
            }
        }
        return null;
    }

    /** Goes on to the tree of this name, and returns whether there is one. Names must ascend. */
    boolean seek(String name) throws IOException {
        while (tree != null && tree.name().compareTo(name) < 0) {
            tree = body.nextTree();
        }
        return tree != null && tree.name().equals(name);
    }

    /** Of that tree, or null at its end. */
    @Nullable
    Range nextRange() throws IOException {
        return body.nextRange();
    }

    /** The store's time when it ended. It may lack any entry that had expired by then. */
    long millis() {
        return millis;
    }

    PackReader packs() {
        return generation.packs();
    }

    Pack pack(long id) {
        return requireNonNull(generation.summary().packs().get(id));
    }

    /** Whether it is to be written again, so that its pack can go. */
    boolean isToMove(Piece piece) {
        return pack(piece.pack()).isSparse();
    }

    /** It reads only a piece that is to move. */
    boolean canKeep(Piece piece) {
        try {
            for (FrameReader in = packs().stream(piece); isToMove(piece) && in.hasMore(); ) {
                in.nextFrame();
            }
            return whole.contains(piece.pack());
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        generation.close();
    }
}
