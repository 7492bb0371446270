package io.piotree.engine.backup;

import io.piotree.engine.admin.WholeEntries;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one tree of a generation. Each earlier range is kept, is given a delta, or is written afresh. */
final class TreeBackup {
    /** A base under this part of a range's size is written afresh with its neighbour, so such ranges do not pile up. */
    private static final int SMALL_PART = 8;

    /** Deltas weigh at most this part of their base, which bounds what a restore reads for nothing. */
    private static final int DELTAS_PART = 2;

    /** One that replaces all the deltas must leave room for more, or each generation would write it again. */
    private static final int ONE_DELTA_PART = 4;

    /** The tree, in the snapshot that is being backed up. */
    interface Source {
        WholeEntries entries(Bounds keys) throws IOException;

        byte[] fingerprint(Bounds keys) throws IOException;

        /** The store's time, which a follower or a read-only open may have had further on. */
        long millis();
    }

    /** An earlier range, with those of its pieces that stay, and what is to be laid over them. */
    private record Kept(Range range, Delta delta) {}

    private final Source tree;
    private final PackWriter packs;
    private final ManifestWriter manifest;
    private final int rangeBytes;

    TreeBackup(Source tree, PackWriter packs, ManifestWriter manifest, int rangeBytes) {
        this.tree = tree;
        this.packs = packs;
        this.manifest = manifest;
        this.rangeBytes = rangeBytes;
    }

    /** Takes a generation that has come to this tree. */
    void writeOnto(Earlier earlier) throws IOException {
        // At most one is set: where the keys that are to be written afresh start, or a small range that may join them.
        byte[] afresh = null;
        Kept small = null;
        for (Range old = earlier.nextRange(); old != null; old = earlier.nextRange()) {
            boolean isSmall = old.baseWeight() < rangeBytes / SMALL_PART;
            Kept kept = afresh != null && isSmall ? null : keep(old, earlier);
            if (kept == null) {
                afresh = afresh != null
                        ? afresh
                        : (small == null ? old : small.range).keys().low();
                small = null;
                continue;
            }
            if (afresh != null) {
                writeAfresh(new Bounds(afresh, old.keys().low(), false));
            } else if (small != null) {
                write(small, earlier);
            }
            afresh = null;
            small = isSmall ? kept : null;
            if (!isSmall) {
                write(kept, earlier);
            }
        }
        if (afresh != null) {
            writeAfresh(Bounds.from(afresh));
        } else if (small != null) {
            write(small, earlier);
        }
    }

    /** Cuts these keys into ranges, each with only a base. */
    void writeAfresh(Bounds keys) throws IOException {
        byte[] low = keys.low();
        long weight = 0;
        try (WholeEntries entries = tree.entries(keys)) {
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                if (weight > 0 && weight + Piece.weightOf(entry) > rangeBytes) {
                    byte[] fence = fenceBetween(packs.lastKey(), entry.key());
                    endRange(new Bounds(low, fence, false), weight);
                    low = fence;
                    weight = 0;
                }
                packs.add(entry);
                weight += Piece.weightOf(entry);
            }
        }
        endRange(new Bounds(low, keys.high(), false), weight);
    }

    private void endRange(Bounds keys, long weight) throws IOException {
        manifest.add(
                new Range(keys, tree.fingerprint(keys), weight == 0 ? List.of() : List.of(packs.endPiece(weight))));
    }

    /** Null if the range is to be written afresh. It writes nothing. */
    private @Nullable Kept keep(Range old, Earlier earlier) throws IOException {
        byte[] fingerprint = tree.fingerprint(old.keys());
        Range range = new Range(old.keys(), fingerprint, old.pieces());
        Delta delta = null;
        if (old.pieces().stream().allMatch(earlier::canKeep)) {
            delta = Fingerprint.match(fingerprint, old.fingerprint()) && earlier.millis() <= tree.millis()
                    ? Delta.none()
                    : compare(range, earlier, roomIn(range, DELTAS_PART));
        }
        if (delta == null
                && old.pieces().size() > 1
                && earlier.canKeep(old.pieces().get(0))) {
            range = new Range(old.keys(), fingerprint, old.pieces().subList(0, 1));
            delta = compare(range, earlier, roomIn(range, ONE_DELTA_PART));
        }
        return delta == null ? null : new Kept(range, delta);
    }

    /** What one more delta may weigh. It is held in memory. */
    private long roomIn(Range range, int part) {
        long deltas = range.pieces().stream().skip(1).mapToLong(Piece::weight).sum();
        return range.pieces().size() == Range.MOST_PIECES
                ? 0
                : Math.min(range.baseWeight() / part, rangeBytes) - deltas;
    }

    private @Nullable Delta compare(Range range, Earlier earlier, long most) {
        try (WholeEntries now = tree.entries(range.keys())) {
            return Delta.between(earlier.packs().entries(range.pieces(), range.keys()), now, most);
        } catch (IOException e) {
            // If it was the store that could not be read, writing the range afresh fails in its turn.
            return null;
        }
    }

    private void write(Kept kept, Earlier earlier) throws IOException {
        List<Piece> pieces = new ArrayList<>();
        for (Piece piece : kept.range.pieces()) {
            pieces.add(earlier.isToMove(piece) ? packs.copy(earlier.packs().stream(piece), piece.weight()) : piece);
        }
        if (!kept.delta.isEmpty()) {
            pieces.add(kept.delta.writeTo(packs));
        }
        manifest.add(new Range(kept.range.keys(), kept.range.fingerprint(), pieces));
    }

    /** The shortest key that is above the one and not above the other. */
    private static byte[] fenceBetween(byte[] last, byte[] next) {
        return Arrays.copyOf(next, Keys.commonPrefix(last, 0, last.length, next, 0, next.length) + 1);
    }
}
