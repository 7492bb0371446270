package io.piotree.engine.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.engine.admin.Traits;
import io.piotree.engine.version.Merging;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.storage.Tuning;
import io.piotree.tree.node.Shape;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks what a manifest says of its store. It is a stream, so that a larger store needs no more memory:
 *
 * <pre>
 * number of the generation; numbers leaf size, segment size, node size, 1 if appends are packed, 1 if it compresses
 * number 0, or 1 and the five numbers of its tuning; number retention, number position
 * each tree, by name: number 1, bytes name, number time to live, number merger; each {@link Range}, to one with no end
 * number 0, number the store's time, number 1 if that is by a clock of its own
 * </pre>
 */
final class ManifestBody {
    private static final int LONGEST_NAME = 255;
    private static final int LEAST_NODE = 128;
    private static final int LARGEST = Shape.USUAL.leafSize();
    private static final List<Merging> MERGERS = List.of(Merging.values());

    record Tree(String name, long timeToLive, Merging merging) {}

    private final FrameReader in;
    private final Summary summary;
    private final Traits traits;
    private @Nullable String lastName;

    /** Where the tree's next range starts, or null if it has no more. */
    private byte @Nullable [] low;

    private Time.@Nullable Stored time;

    ManifestBody(FrameReader in, Summary summary) throws IOException {
        this.in = in;
        this.summary = summary;
        // The summary's is not authenticated.
        if (in.number() != summary.name().number()) {
            throw in.damage("its body is another generation's");
        }
        Shape shape = new Shape(
                in.number(Shape.MIN_LEAF, LARGEST),
                Integer.highestOneBit(in.number(Shape.MIN_LEAF, Integer.MAX_VALUE)),
                in.number(LEAST_NODE, LARGEST),
                flag(in),
                flag(in));
        Tuning tuning = flag(in) ? new Tuning(size(in), size(in), size(in), in.number(), size(in)) : null;
        traits = new Traits(shape, tuning, in.number(), in.number());
    }

    static void writeStart(FrameWriter out, long number, Traits traits) throws IOException {
        Shape shape = traits.shape();
        out.number(number).number(shape.leafSize()).number(shape.segmentLimit());
        out.number(shape.nodeSize()).number(shape.packedAppends() ? 1 : 0).number(shape.compresses() ? 1 : 0);
        Tuning tuning = traits.tuning();
        out.number(tuning == null ? 0 : 1);
        if (tuning != null) {
            out.number(tuning.leafSize()).number(tuning.segmentSize()).number(tuning.queueBytes());
            out.number(tuning.budget()).number(tuning.gap());
        }
        out.number(traits.retention()).number(traits.position());
    }

    static void writeTree(FrameWriter out, TreeState tree) throws IOException {
        out.number(1).bytes(tree.name().getBytes(UTF_8));
        out.number(tree.rules().timeToLive())
                .number(MERGERS.indexOf(tree.rules().merging()));
    }

    static void writeEnd(FrameWriter out, Time.Stored time) throws IOException {
        out.number(0).number(time.millis()).number(time.ownClock() ? 1 : 0);
    }

    Traits traits() {
        return traits;
    }

    /** Passes over any ranges that the last has left. Null at the end, and from then on. */
    @Nullable
    Tree nextTree() throws IOException {
        while (low != null) {
            nextRange();
        }
        if (time == null && !flag(in)) {
            time = new Time.Stored(Math.min(in.number(), Tag.NEVER - 1), flag(in));
            if (in.hasMore()) {
                throw in.damage("its body goes on past its end");
            }
        }
        if (time != null) {
            return null;
        }
        String name = new String(in.bytes(LONGEST_NAME), UTF_8);
        if (lastName != null && lastName.compareTo(name) >= 0) {
            throw in.damage("the trees are out of order");
        }
        lastName = name;
        low = Keys.LEAST;
        return new Tree(name, Math.min(in.number(), Tag.NEVER), MERGERS.get(in.number(0, MERGERS.size() - 1)));
    }

    /** Of the last tree. Null at its end, and from then on. */
    @Nullable
    Range nextRange() throws IOException {
        Range range = low == null ? null : Range.decode(in, low, summary);
        low = range == null ? null : range.keys().high();
        return range;
    }

    /** Passes over all that is left, and returns the store's time. */
    Time.Stored finish() throws IOException {
        while (time == null) {
            nextTree();
        }
        return time;
    }

    private static boolean flag(FrameReader in) throws IOException {
        return in.number(0, 1) == 1;
    }

    private static int size(FrameReader in) throws IOException {
        return in.number(0, Integer.MAX_VALUE);
    }
}
