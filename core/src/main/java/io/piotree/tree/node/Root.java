package io.piotree.tree.node;

import io.piotree.entry.Keys;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.storage.DataFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The top of a tree that has entries in its leaves. Leaves are at level 0. */
public record Root(NodeRef ref, int level) {
    /** Format 1 gives a root's height as it is, and later formats add this to it. */
    private static final int MAX_HEIGHT = 64;

    public boolean mayReachOutsideValues() {
        return ref.has(NodeRef.VALUES);
    }

    /** The top level, as if it had a parent. */
    public List<Child> asChildren() {
        return List.of(new Child(Keys.LEAST, ref, false));
    }

    public static void encode(@Nullable Root root, Encoder out) {
        out.number(root == null ? 0 : MAX_HEIGHT + root.level + 1L);
        if (root != null) {
            out.bytes(root.ref.encoded());
        }
    }

    public static @Nullable Root decode(Decoder in, DataFile data) throws DamagedFileException {
        int marked = in.number(2 * MAX_HEIGHT);
        if (marked == 0) {
            return null;
        }
        int level = (marked - 1) % MAX_HEIGHT;
        NodeRef ref = marked > MAX_HEIGHT ? new NodeRef(in.bytes()) : Format1.entry(in.bytes());
        if (ref == null || !ref.isPossible(level, data.blockSize())) {
            throw in.damage("a tree's root is impossible");
        }
        return new Root(ref, level);
    }
}
