package io.piotree.engine.admin;

import io.piotree.cipher.Encryption;
import io.piotree.engine.config.Settings;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.CheckpointState;
import io.piotree.engine.version.Followers;
import io.piotree.io.Bookmarks;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.os.Shortages;
import io.piotree.recovery.JournalFiles;
import io.piotree.recovery.LogSizes;
import io.piotree.recovery.SpaceBitmap;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.SpaceMap;
import io.piotree.storage.Tuning;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises, locks and if need be creates a store's directory. */
public final class StoreDirectory {
    public static final String DATA = "piotree.data";

    private static final String LOCK = "piotree.lock";
    /** Its locks are the {@link Bookmarks}. A store has it once no writer that ignores those can open it. */
    public static final String FOLLOWERS = "piotree.followers";

    private static final int FOLLOWERS_BYTES = 512;
    /** Made first and renamed last, so that an unfinished creation is never taken for a store, nor the reverse. */
    private static final String NEW_DATA = "piotree.new";
    /** The same for a backup, but never finished by an open: that would pass for a backup of nothing. */
    private static final String BACKUP_DATA = "piotree.unfinished-backup";

    /** What a freshly made file system has at its root. */
    private static final String LOST_AND_FOUND = "lost+found";

    /** Writes a new store's trees, and leaves the map owning their space. */
    interface Filler {
        Catalogue fill(DataFile data, SpaceMap space) throws IOException;
    }

    private interface Tuner {
        @Nullable
        Tuning tune(DiskFile empty) throws IOException;
    }

    private StoreDirectory() {}

    /** Takes the lock, unless the directory holds someone else's files. A refusal changes nothing. */
    public static Closeable lock(Disk disk) throws IOException {
        checkedContents(disk);
        return disk.lock(LOCK, DATA);
    }

    private static List<String> checkedContents(Disk disk) throws IOException {
        List<String> names = contents(disk);
        if (names.contains(BACKUP_DATA)) {
            throw new IOException(disk.directory() + " is a backup that was not finished");
        }
        if (disk.isReadOnly() && (names.isEmpty() || names.contains(NEW_DATA))) {
            throw new IOException(disk.directory() + " holds no piotree store, and a read-only open makes none");
        }
        if (!names.isEmpty() && !names.contains(DATA) && !names.contains(NEW_DATA)) {
            if (!Collections.disjoint(names, JournalFiles.NAMES)) {
                throw new DamagedFileException(disk.directory().resolve(DATA), 0, "the file is missing");
            }
            throw new IOException(disk.directory() + " is not a piotree store: it holds other files, such as "
                    + names.get(0) + ". Give a store a directory of its own");
        }
        return names;
    }

    /** For the writer, once the header is of this format. A full disk may leave it with none until its next open. */
    public static Followers followersOf(Disk disk) throws IOException {
        try {
            if (!disk.list().contains(FOLLOWERS)) {
                disk.create(FOLLOWERS, FOLLOWERS_BYTES);
            }
        } catch (IOException e) {
            Shortages.rethrowIfPassing(e);
        }
        return new Followers(disk.list().contains(FOLLOWERS) ? disk.bookmarks(FOLLOWERS) : null);
    }

    /** For a follower, which takes no lock. */
    public static Bookmarks bookmarksOf(Disk disk) throws IOException {
        List<String> names = checkedContents(disk);
        if (!names.contains(FOLLOWERS)) {
            throw new IOException(disk.directory()
                    + " cannot be followed until this version of piotree has opened it to write."
                    + " A read-only open can read it now");
        }
        return disk.bookmarks(FOLLOWERS);
    }

    /** Call with the lock. */
    public static void createIfAbsent(Disk disk, Settings settings) throws IOException {
        if (!disk.list().contains(DATA)) {
            create(
                    disk,
                    NEW_DATA,
                    settings,
                    Encryption.fresh(settings.key()),
                    file -> settings.tuning().choose(file, settings),
                    (data, space) -> Catalogue.EMPTY);
        }
        // Even for a store that exists, since the process that made it may have been killed just before this.
        disk.sync();
    }

    /** Makes a whole, closed store in an empty directory. If it fails, it takes away what it has made. */
    static void createBackup(
            Disk disk, Settings settings, @Nullable Tuning tuning, Encryption encryption, Filler filler)
            throws IOException {
        requireEmpty(disk);
        Closeable lock = disk.lock(LOCK, DATA);
        try (lock) {
            requireEmpty(disk);
            try {
                create(disk, BACKUP_DATA, settings, encryption, file -> tuning, filler);
                disk.sync();
            } catch (IOException | RuntimeException | Error e) {
                remove(disk, e);
                throw e;
            }
        }
    }

    private static void create(
            Disk disk, String unfinished, Settings settings, Encryption encryption, Tuner tuner, Filler filler)
            throws IOException {
        if (!disk.list().contains(unfinished)) {
            disk.create(unfinished, LogSizes.MIN);
        }
        disk.sync();
        byte[] state;
        SpaceBitmap bitmap;
        try (DiskFile file = disk.open(unfinished, Disk.Access.DIRECT)) {
            BufferPool buffers = new BufferPool(settings.flushBytes() / 4, file.tearUnit());
            try (DataFile data = new DataFile(
                    file,
                    DataHeader.create(file, tuner.tune(file), encryption.isOn()),
                    encryption,
                    buffers,
                    settings.pioMax(),
                    settings.ioUnit(),
                    new Counters())) {
                SpaceMap space = SpaceMap.ofNewFile(data);
                state = CheckpointState.encode(data.storeId(), filler.fill(data, space));
                bitmap = space.bitmap();
                data.sync();
            }
        }
        disk.create(FOLLOWERS, FOLLOWERS_BYTES);
        if (encryption.isOn()) {
            KeyFile.write(disk, encryption);
        }
        JournalFiles.create(disk, encryption, settings.logSizes(), state, bitmap);
        disk.sync();
        disk.rename(unfinished, DATA);
    }

    private static void remove(Disk disk, Throwable cause) {
        try {
            for (String name : JournalFiles.NAMES) {
                disk.delete(name);
            }
            disk.delete(FOLLOWERS);
            disk.delete(KeyFile.NEW_NAME);
            disk.delete(KeyFile.NAME);
            disk.delete(BACKUP_DATA);
            disk.delete(DATA);
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    private static void requireEmpty(Disk disk) throws IOException {
        List<String> names = contents(disk);
        if (!names.isEmpty()) {
            throw new IllegalArgumentException(
                    "a backup needs an empty directory, and " + disk.directory() + " holds " + names.get(0));
        }
    }

    public static List<String> contents(Disk disk) throws IOException {
        List<String> names = new ArrayList<>(disk.list());
        names.removeAll(List.of(LOCK, LOST_AND_FOUND));
        return names;
    }
}
