package io.piotree.engine.flush;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.commit.QueuedWrites;
import io.piotree.engine.version.CheckpointState;
import io.piotree.engine.version.Version;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LostWritesException;
import io.piotree.storage.Counter;
import io.piotree.storage.DataReader;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeReader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Brings a store back after a failed write or sync, by the recovery that an open runs. It has no thread and no timer:
 * each caller that wants to write tries once, and those who were waiting for that try share its result.
 *
 * <p>Readers go on meanwhile, and none sees a write taken back: what the log has lost of the OPQ is logged again.
 */
public final class Mender {
    private final StoreParts store;
    private final FlushScheduler flusher;
    private final AtomicInteger tries = new AtomicInteger();

    public Mender(StoreParts store, FlushScheduler flusher) {
        this.store = store;
        this.flusher = flusher;
    }

    /** Returns if the store takes writes. The caller holds no lock. */
    public void ensureWritable() throws IOException {
        if (store.health().needsMending()) {
            int seen = tries.get();
            flusher.lock();
            try {
                store.health().checkOpen();
                if (tries.get() == seen) {
                    mendIfFailed();
                }
            } finally {
                flusher.unlock();
            }
        }
        store.health().checkWritable();
    }

    /** Call with the flush lock. If it cannot be done, the store stays failed and its refusals say why. */
    public void mendIfFailed() {
        if (!store.health().needsMending()) {
            return;
        }
        try {
            store.commits().locked(this::recover);
            flusher.work().afterMending();
            if (store.health().isOpen()) {
                StoredOptions.store(store);
            }
            store.counters().add(Counter.MENDS, 1);
        } catch (LostWritesException e) {
            store.health().failForGood(e);
        } catch (IOException | RuntimeException | Error e) {
            store.health().failAgain(e);
        } finally {
            tries.incrementAndGet();
        }
    }

    private void recover() throws IOException {
        Commits commits = store.commits();
        try {
            commits.sync();
        } catch (IOException e) {
            // Then it is the log that has failed, and the writes that waited for it fail too.
        }
        commits.abandonUnsynced();
        Version old = commits.current();
        Journal failed = commits.journal();
        failed.stop();
        store.data().forgetFailure();

        SpaceMap found = new SpaceMap(store.data());
        CheckpointState state = new CheckpointState(store.data(), found, false);
        Journal successor = failed.successor(
                state,
                new QueuedWrites(
                        old,
                        new NodeReader(
                                DataReader.forFlushes(store.data()),
                                store.caches().nodes()),
                        commits.time()));
        try {
            commits.recover(successor, state.catalogue());
        } finally {
            (commits.journal() == successor ? failed : successor).discard();
        }
        store.data().setAtRisk(List.of());
        store.retired()
                .retireStretches(
                        old.epoch(),
                        successor.bookmark(),
                        store.space().adopt(found, store.retired().extents()));
        store.health().mended();
    }
}
