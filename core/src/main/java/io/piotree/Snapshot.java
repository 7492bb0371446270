package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.read.PinnedView;
import java.util.List;

/**
 * All of a store's trees as they stood at one moment, with each batch whole or absent. It is cheap to take. Until it
 * is closed, or found unreachable with its views, it keeps the space of that version from being reused. It may stay
 * open for any time under any writes, at a cost in disk and not in memory.
 */
public final class Snapshot implements AutoCloseable {
    private final Engine engine;
    private final int generation;
    private final PinnedView reader;

    Snapshot(Engine engine) {
        this.engine = engine;
        this.generation = engine.feeds().generation();
        this.reader = Failures.call(engine, engine.reads()::snapshot);
    }

    /** The tree as it was. One that did not exist is empty, and is not made. */
    public TreeView tree(String name) {
        return new TreeView(engine, reader.findTree(Limits.treeName(name)), name, reader);
    }

    /** The names that the trees had, sorted. */
    public List<String> treeNames() {
        return reader.treeNames();
    }

    /**
     * Its place in the {@linkplain PioStore#changes change feed}, which has exactly what it lacks. It first makes its
     * own writes durable. Ask before you copy: a store may start to keep its changes only now.
     *
     * @throws ReaderExpiredException if the store does not have all the changes since
     */
    public long position() {
        return Failures.call(engine, () -> engine.feeds().positionOf(reader, generation));
    }

    /** Cursors that were made from the snapshot carry on. Does nothing if it is closed already. */
    @Override
    public void close() {
        reader.close();
    }
}
