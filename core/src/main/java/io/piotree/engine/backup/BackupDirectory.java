package io.piotree.engine.backup;

import io.piotree.engine.admin.StoreDirectory;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Recognises, lists, locks and prunes a directory of generations. It touches no file that it would not have named. */
public final class BackupDirectory {
    private static final String LOCK = "backups.lock";

    /** The lock also asks for a file that cannot be done without, and here there is none. */
    private static final String NO_DATA = "backups.data";

    private final Disk disk;

    public BackupDirectory(Disk disk) {
        this.disk = disk;
    }

    /** Whether a directory of backups would have a file of this name. */
    public static boolean isOwn(String file) {
        return file.equals(LOCK)
                || Pack.isName(file)
                || ManifestName.parse(file) != null
                || ManifestName.isUnfinished(file);
    }

    /** Oldest first. It refuses a directory that is something else. */
    public List<ManifestName> manifests() throws IOException {
        List<String> files = StoreDirectory.contents(disk);
        if (files.contains(StoreDirectory.DATA)) {
            throw new IllegalArgumentException(disk.directory() + " is a store, not a directory of backups");
        } else if (!files.isEmpty() && files.stream().noneMatch(BackupDirectory::isOwn)) {
            throw new IllegalArgumentException(disk.directory() + " holds other files, such as " + files.get(0)
                    + ". Give backups a directory of their own");
        }
        return files.stream()
                .flatMap(file -> Stream.ofNullable(ManifestName.parse(file)))
                .sorted(Comparator.comparingLong(ManifestName::number))
                .toList();
    }

    public ManifestName manifest(long number) throws IOException {
        List<ManifestName> all = manifests();
        List<ManifestName> found =
                all.stream().filter(name -> name.number() == number).toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(disk.directory() + " has no generation " + number
                    + (all.isEmpty()
                            ? ""
                            : ": its latest is " + all.get(all.size() - 1).number()));
        } else if (found.size() > 1) {
            throw new IOException(disk.directory() + " has both " + found.get(0).file() + " and "
                    + found.get(1).file() + ", from different histories: move one away");
        }
        return found.get(0);
    }

    /** Removes all but so many of the latest, at least one, and returns those that went. */
    public List<ManifestName> prune(int keep) throws IOException {
        Closeable lock = lock();
        try (lock) {
            List<ManifestName> all = manifests();
            List<ManifestName> old = all.subList(0, Math.max(0, all.size() - keep));
            refuseNewerFormats(old);
            Set<String> needed = packsOf(all.subList(old.size(), all.size()));
            if (!old.isEmpty()) {
                requirePacksOf(all.get(all.size() - 1));
            }
            for (ManifestName name : old) {
                disk.delete(name.file());
            }
            // No crash may keep a manifest and lose its packs.
            disk.sync();
            removeAllBut(needed);
            return old;
        }
    }

    /** Keeps out others who add or prune. A refusal changes nothing. */
    Closeable lock() throws IOException {
        manifests();
        Closeable lock = disk.lock(LOCK, NO_DATA);
        try {
            // A run that was killed may have named or deleted a manifest, and what is deleted next goes by that.
            disk.sync();
            return lock;
        } catch (IOException | RuntimeException | Error e) {
            try (lock) {
                throw e;
            }
        }
    }

    /** Call with the lock. While some manifest cannot be read, nobody can say what is left over. */
    void removeLeftovers() throws IOException {
        Set<String> needed;
        try {
            needed = packsOf(manifests());
        } catch (IOException e) {
            refuseNewerFormats(manifests());
            return;
        }
        removeAllBut(needed);
    }

    private void refuseNewerFormats(List<ManifestName> manifests) throws NewerFormatException {
        for (ManifestName name : manifests) {
            try {
                Summary.read(disk, name);
            } catch (NewerFormatException e) {
                throw e;
            } catch (IOException e) {
                // Damage is no reason to stop adding generations, nor to keep this one.
            }
        }
    }

    /** So that sound generations are not given up for one that cannot be restored. */
    private void requirePacksOf(ManifestName latest) throws IOException {
        Set<String> missing = packsOf(List.of(latest));
        disk.list().forEach(missing::remove);
        if (!missing.isEmpty()) {
            throw new DamagedFileException(
                    disk.directory().resolve(missing.iterator().next()),
                    0,
                    "the file is missing, and the latest generation needs it. Add another before pruning");
        }
    }

    private Set<String> packsOf(List<ManifestName> manifests) throws IOException {
        Set<String> files = new HashSet<>();
        for (ManifestName name : manifests) {
            Summary.read(disk, name).summary().packs().keySet().forEach(id -> files.add(Pack.nameOf(id)));
        }
        return files;
    }

    /** It needs no sync: what a crash brings back is removed again. */
    private void removeAllBut(Set<String> neededPacks) throws IOException {
        for (String file : disk.list()) {
            if (ManifestName.isUnfinished(file) || (Pack.isName(file) && !neededPacks.contains(file))) {
                disk.delete(file);
            }
        }
    }
}
