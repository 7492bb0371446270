package io.piotree.engine;

import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.KeyFile;
import io.piotree.engine.admin.StoreDirectory;
import io.piotree.engine.commit.Commits;
import io.piotree.engine.commit.Health;
import io.piotree.engine.config.Settings;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.memory.Budget;
import io.piotree.engine.memory.Share;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.CheckpointState;
import io.piotree.engine.version.Followers;
import io.piotree.engine.version.RetiredSpace;
import io.piotree.entry.Time;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.recovery.Journal;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.LoggedValues;
import io.piotree.storage.SpaceMap;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Opens a store's files and puts its parts together. If the open fails, it closes them again. One user. */
final class Assembly {
    interface Work {
        Engine run(Assembly assembly) throws IOException;
    }

    /** What every store has before its journal is read. */
    private record Foundation(Settings settings, DataFile data, SpaceMap space, Share memory, Counters counters) {}

    private final Disk disk;
    private final Settings asked;
    private final Deque<Closeable> opened = new ArrayDeque<>();

    private Assembly(Disk disk, Settings asked) {
        this.disk = disk;
        this.asked = asked;
    }

    static Engine run(Disk disk, Settings asked, Work work) throws IOException {
        Assembly assembly = new Assembly(disk, asked);
        try {
            return work.run(assembly);
        } catch (IOException | RuntimeException | Error e) {
            closeAfter(e, assembly.opened);
            throw e;
        }
    }

    static void closeAfter(Throwable failure, Iterable<Closeable> opened) {
        for (Closeable each : opened) {
            try {
                each.close();
            } catch (IOException also) {
                failure.addSuppressed(also);
            }
        }
    }

    <T extends Closeable> T keep(T part) {
        opened.push(part);
        return part;
    }

    /** After analysis and undo. Only the real files' writer keeps space for followers. */
    StoreParts recovered(boolean isFollowed) throws IOException {
        Foundation base = foundation();
        DataFile data = base.data();
        CheckpointState state = new CheckpointState(data, base.space(), disk.isReadOnly());
        Journal journal = keep(Journal.open(
                disk,
                data.encryption(),
                base.settings().logSizes(),
                base.settings().commit() == Settings.Commit.WRITTEN,
                new LoggedValues(data),
                state));
        base.space().setHasBuffers(state.catalogue().hasBuffers(), true);
        Followers followers = keep(isFollowed ? StoreDirectory.followersOf(disk) : new Followers(null));
        StoreParts store = partsOf(base, journal, state.catalogue(), followers);
        if (data.tearUnit() > data.blockSize() && !disk.isReadOnly()) {
            store.health()
                    .failForGood(new IOException("its blocks are " + data.blockSize()
                            + " bytes, and this device's tear unit is " + data.tearUnit()
                            + ", so one write could damage another's bytes"));
        }
        return store;
    }

    /** With no trees yet. */
    StoreParts toFollow() throws IOException {
        Foundation base = foundation();
        Journal journal = keep(Journal.toFollow(disk, base.data().encryption(), new LoggedValues(base.data())));
        // Whether the clock is the store's own must be known before any time is read.
        Time.Stored time = CheckpointState.Saved.decodeFor(journal.latestState(), base.data())
                .catalogue()
                .time();
        StoreParts store = partsOf(base, journal, Catalogue.EMPTY.at(time), new Followers(null));
        store.health().makeFollower();
        return store;
    }

    private Foundation foundation() throws IOException {
        DiskFile file = keep(disk.open(StoreDirectory.DATA, Disk.Access.DIRECT));
        DataHeader header = DataHeader.read(file);
        Encryption encryption = KeyFile.read(disk, header, asked.key());
        Settings settings = asked.tunedBy(header.tuning());
        Counters counters = new Counters();
        Budget budget =
                settings.shared() == null ? new Budget(settings.memoryBudget(), settings.spare()) : settings.shared();
        DataFile data = keep(new DataFile(
                file,
                header,
                encryption,
                budget.buffers(file.tearUnit()),
                settings.pioMax(),
                settings.ioUnit(),
                counters));
        SpaceMap space = new SpaceMap(data);
        boolean followsTheLoad = settings.tuning().queueBytes() && header.tuning() == null;
        Share memory = keep(budget.join(settings.queueBytes(), followsTheLoad, space, counters));
        return new Foundation(settings, data, space, memory, counters);
    }

    private StoreParts partsOf(Foundation base, Journal journal, Catalogue catalogue, Followers followers) {
        Health health = new Health(disk.directory(), disk.isReadOnly());
        Commits commits = new Commits(base.settings(), journal, base.data(), base.memory(), health, catalogue);
        keep(commits::close);
        RetiredSpace retired =
                new RetiredSpace(base.space(), base.memory().caches().nodes(), followers, journal.bookmark());
        return new StoreParts(
                base.settings(), base.data(), base.space(), base.memory(), commits, retired, health, base.counters());
    }
}
