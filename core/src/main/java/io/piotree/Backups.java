package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.backup.BackupDirectory;
import io.piotree.engine.backup.Listing;
import io.piotree.engine.backup.ManifestName;
import io.piotree.engine.backup.Sizes;
import io.piotree.engine.backup.StoredGeneration;
import io.piotree.engine.commit.IoCall;
import io.piotree.engine.config.Background;
import io.piotree.engine.config.Settings;
import io.piotree.io.Backend;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.local.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * A directory of incremental backups. Each <i>generation</i> is one moment of a store, and shares with the one before
 * it whatever has not changed. Files are only ever added and removed, so the directory suits rsync or an object store.
 *
 * <p>Immutable, and it holds nothing open. Adding and pruning lock the directory. The other calls only read it, so they
 * can run meanwhile, and on read-only media. All throw {@link IllegalArgumentException} for a directory that holds a
 * store or only other files, and for a generation that it does not have.
 */
public final class Backups {
    /**
     * One backup.
     *
     * @param number one more than the latest before it, from 1
     * @param time when it was taken, by the system's clock
     * @param bytes the size of all the files that it needs
     * @param addedBytes the size of those that were written for it
     */
    public record Generation(long number, Instant time, long bytes, long addedBytes, boolean encrypted) {}

    /** Opens the directory. It is made only if it is to be written. */
    interface Place {
        Disk open(boolean toWrite) throws IOException;
    }

    private interface Use {
        void accept(StoredGeneration generation) throws IOException;
    }

    private final Place place;
    private final Sizes sizes;
    private final @Nullable SecretKey key;

    Backups(Place place, Sizes sizes, @Nullable SecretKey key) {
        this.place = place;
        this.sizes = sizes;
        this.key = key;
    }

    /** The backups in this directory, which the first {@link #add} makes if it is absent. */
    public static Backups in(Path directory) {
        requireNonNull(directory, "directory");
        // Files are read and written in order, which gains nothing by a kernel queue.
        Place place = toWrite -> toWrite
                ? LocalDisk.writable(directory, Backend.PORTABLE)
                : LocalDisk.readOnly(directory, Backend.PORTABLE);
        return new Backups(place, Sizes.USUAL, null);
    }

    /**
     * With the key that an encrypted store had when a generation was added. Only {@link #verify} and {@link #restore}
     * need it.
     */
    public Backups withEncryptionKey(SecretKey key) {
        return new Backups(place, sizes, requireNonNull(key, "key"));
    }

    /**
     * Adds the store as it stands, while reads and writes go on. The generation is durable when this returns, and is
     * encrypted if the store is. If this fails or is cut off, the earlier ones are as they were.
     *
     * @throws StoreLockedException if another call is adding or pruning
     * @throws DiskFullException if the directory's device has no room
     */
    public Generation add(PioStore store) {
        store.engine().checkOpen();
        try {
            return generationOf(store.engine().addGeneration(place.open(true), sizes));
        } catch (IOException e) {
            store.engine().checkOpen();
            throw Failures.ofNewFiles(e);
        }
    }

    /** The generations' numbers, ascending. They come from the files' names, so no damage gets in the way. */
    public List<Long> numbers() {
        return call(() -> numbersOf(new BackupDirectory(place.open(false)).manifests()));
    }

    /**
     * The generations, oldest first.
     *
     * @throws CorruptionException if the manifest of one is damaged
     */
    public List<Generation> generations() {
        return call(() -> {
            Disk disk = place.open(false);
            BackupDirectory directory = new BackupDirectory(disk);
            List<Generation> all = new ArrayList<>();
            for (ManifestName name : directory.manifests()) {
                try {
                    all.add(generationOf(Listing.read(disk, name)));
                } catch (DamagedFileException e) {
                    // It may just have been pruned.
                    if (directory.manifests().contains(name)) {
                        throw e;
                    }
                }
            }
            return List.copyOf(all);
        });
    }

    /**
     * Reads all that a restore of this generation would, and checks it.
     *
     * @throws CorruptionException for the first file that is found damaged or missing
     */
    public void verify(long number) {
        read(number, StoredGeneration::verify);
    }

    /**
     * Makes a compact, closed store of this generation, as {@link PioStore#backup} would have. One that a crash cuts
     * off refuses to open, and one that fails has its data removed.
     *
     * @throws IllegalArgumentException unless the directory is absent or empty
     * @throws CorruptionException if a file that it needs is damaged or missing
     * @throws DiskFullException if the directory's device has no room
     */
    public void restore(long number, Path directory) {
        requireNonNull(directory, "directory");
        restore(
                number,
                () -> LocalDisk.writable(directory, null),
                StoreOptions.defaults().settings(Background.SHARED));
    }

    void restore(long number, IoCall<Disk> target, Settings settings) {
        read(number, generation -> generation.restoreTo(target.run(), settings));
    }

    /**
     * Removes all but the latest generations, and the files that only the others need.
     *
     * @return the numbers of those that were removed
     * @throws IllegalArgumentException unless at least one is to be kept
     * @throws StoreLockedException if another call is adding or pruning
     * @throws CorruptionException if a manifest that is to be kept is damaged, or the latest generation lacks a file.
     *     Nothing is removed then.
     */
    public List<Long> prune(int keep) {
        if (keep < 1) {
            throw new IllegalArgumentException("a prune must keep at least 1 generation, not " + keep);
        }
        return call(() -> {
            // So that a mistyped directory is refused, and not made.
            place.open(false);
            return numbersOf(new BackupDirectory(place.open(true)).prune(keep));
        });
    }

    private void read(long number, Use use) {
        try {
            Disk disk = place.open(false);
            BackupDirectory directory = new BackupDirectory(disk);
            ManifestName name = directory.manifest(number);
            try (StoredGeneration generation = StoredGeneration.open(disk, name, key)) {
                use.accept(generation);
            } catch (DamagedFileException e) {
                throw directory.manifests().contains(name)
                        ? e
                        : new IOException("generation " + number + " was pruned while it was being read", e);
            }
        } catch (IOException e) {
            throw Failures.ofNewFiles(e);
        }
    }

    private static <T> T call(IoCall<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw Failures.ofNewFiles(e);
        }
    }

    private static List<Long> numbersOf(List<ManifestName> manifests) {
        return manifests.stream().map(ManifestName::number).toList();
    }

    private static Generation generationOf(Listing listing) {
        return new Generation(
                listing.number(),
                Instant.ofEpochMilli(listing.millis()),
                listing.bytes(),
                listing.addedBytes(),
                listing.encrypted());
    }
}
