package io.piotree.engine.read;

import io.piotree.engine.commit.Health;
import io.piotree.engine.version.Version;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.List;

/**
 * A pinned version, for as long as a snapshot or a cursor is open and reachable.
 *
 * <p>Another thread may end it at any time, after which its extents can be reused. So a read takes no lock, but checks
 * when it is done, or has failed, that the reader is still open.
 */
public final class PinnedView implements AutoCloseable {
    private final Health health;
    private final Pin pin;

    /** Takes over a pin of the version. */
    PinnedView(Pins readers, Health health, Version pinned, String what) {
        this.health = health;

        this.pin = new Pin(readers, this, pinned, what);
        pin.chain.add(pin);
    }

    /** The id that a tree of this name had, or one that stands for an empty tree. */
    public int findTree(String name) {
        return version().catalogue().find(name);
    }

    public List<String> treeNames() {
        return version().catalogue().names();
    }

    /** Throws why the reader can no longer be used, if it cannot. */
    public void check() {
        version();
    }

    /** The same, after a read of the disk. */
    public void checkRead() throws IOException {
        version().epoch().checkKept();
    }

    @Override
    public void close() {
        try {
            pin.end();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public Version version() {
        try {
            Version pinned = pin.version();
            health.checkOpen();
            if (pinned != null) {
                return pinned;
            }
            throw new IllegalStateException("the " + pin.what + " is closed");
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /**
     * Lets the owner drop whatever else of the version it holds. It runs once: now, if the reader has ended. It must
     * not refer to the reader, which could then never be found unreachable.
     */
    public void whenEnded(Runnable action) {
        pin.whenEnded(action);
    }
}
