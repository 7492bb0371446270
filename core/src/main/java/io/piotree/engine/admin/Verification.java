package io.piotree.engine.admin;

import io.piotree.engine.commit.QueuedValues;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.version.Version;
import io.piotree.io.DamagedFileException;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.Extent;
import io.piotree.tree.check.TreeVerifier;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Checks a whole store as it lies on disk: the journal, every tree, every value, and the accounting of space. */
public record Verification(StoreParts store) {
    /** Flushes are held off only while the journal is read and a version is taken. */
    public void run(FlushScheduler flusher) throws IOException {
        DataFile data = store.data();
        Version version;
        BitSet owned;
        List<QueuedValues.Queued> queued;
        boolean accounted;
        flusher.lock();
        try {
            store.health().checkOpen();
            data.verifyHeader();
            // After a failure the maps in memory may be ahead of the roots, and a checkpoint half written.
            accounted = !store.health().hasFailed();
            // A follower has checked the journal as it read it, and holds no space.
            if (accounted && !store.health().isFollower()) {
                store.journal().verify();
                store.commits().locked(this::checkHeldSpace);
            }
            version = store.commits().pin();
            owned = store.space().owned();
            queued = store.commits().queuedValues();
        } finally {
            flusher.unlock();
        }
        try {
            Optional<Loss> loss = version.trees().stream()
                    .flatMap(tree -> tree.losses().stream())
                    .findFirst();
            if (loss.isPresent()) {
                throw loss.get().damage(data.path());
            }
            DataReader reader = DataReader.forCallers(data);
            TreeVerifier trees = new TreeVerifier(reader);
            for (Root root : version.catalogue().roots()) {
                trees.verify(root);
            }
            for (QueuedValues.Queued each : queued) {
                each.value().verify(reader);
            }
            if (accounted) {
                trees.reached().set(0);
                requireSame(trees.reached(), owned, "a tree reaches this block, but it counts as free");
            }
        } finally {
            version.unpin();
            version.epoch().checkKept();
        }
    }

    private void checkHeldSpace() throws DamagedFileException {
        BitSet held = store.space().heldButNotOwned();
        if (held != null) {
            List<Extent> extents = new ArrayList<>(store.retired().extents());
            store.commits()
                    .queuedValues()
                    .forEach(queued -> extents.add(queued.value().extent(store.data())));
            BitSet needed = new BitSet();
            extents.forEach(extent -> needed.set(extent.block(), extent.end()));
            requireSame(needed, held, "a reader or a queued value needs this block, but it counts as free");
        }
    }

    private void requireSame(BitSet needed, BitSet inUse, String ifFree) throws DamagedFileException {
        BitSet different = (BitSet) needed.clone();
        different.xor(inUse);
        int block = different.nextSetBit(0);
        if (block >= 0) {
            throw store.data().damage(block, needed.get(block) ? ifFree : "this block has leaked: nothing uses it");
        }
    }
}
