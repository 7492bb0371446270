package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.NoSpaceException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;

/** The four files of a journal: their names, their making, and their handles with the buffers for them. */
public final class JournalFiles implements Closeable {
    /** What a log keeps on the device when it is empty, so that it can work on a full one. */
    static final int MIN_LOG_FILE = 512 << 10;

    private static final String REDO_LOG = "piotree.redo-log";
    private static final String FLUSH_LOG = "piotree.flush-log";
    private static final String SLOT_A = "piotree.checkpoint-a";
    private static final String SLOT_B = "piotree.checkpoint-b";

    public static final List<String> NAMES = List.of(REDO_LOG, FLUSH_LOG, SLOT_A, SLOT_B);

    private final Disk disk;
    private final List<Closeable> opened = new ArrayList<>();

    JournalFiles(Disk disk) {
        this.disk = disk;
    }

    /** Makes an empty journal whose checkpoint holds {@code state}. The caller syncs the directory. */
    public static void create(Disk disk, Encryption encryption, LogSizes sizes, byte[] state, SpaceBitmap bitmap)
            throws IOException {
        // The logs' lengths need no sync: a log that is found short grows again.
        disk.create(REDO_LOG, Math.min(MIN_LOG_FILE, sizes.redo()));
        disk.create(FLUSH_LOG, Math.min(MIN_LOG_FILE, sizes.flush()));
        disk.create(SLOT_A, CheckpointSlots.SPARE);
        disk.create(SLOT_B, CheckpointSlots.SPARE);
        // Sealed as by a close, so that the open need not search the logs for a tail.
        Checkpoint first = new Checkpoint(
                LogLayout.empty(0, sizes.redo()).seal(),
                LogLayout.empty(0, sizes.flush()).seal(),
                new Coverage(),
                state);
        try (JournalFiles files = new JournalFiles(disk)) {
            if (!files.slots().write(bitmap, first.encode(encryption))) {
                throw new NoSpaceException(disk.directory());
            }
        }
    }

    CheckpointSlots slots() throws IOException {
        return keep(new CheckpointSlots(open(SLOT_A, Disk.Access.DIRECT), open(SLOT_B, Disk.Access.DIRECT)));
    }

    /** To be read only. Where one slot's file is missing, the other stands for both. */
    CheckpointSlots survivingSlots() throws IOException {
        List<String> names = disk.list();
        return keep(new CheckpointSlots(
                open(names.contains(SLOT_A) ? SLOT_A : SLOT_B, Disk.Access.DIRECT),
                open(names.contains(SLOT_B) ? SLOT_B : SLOT_A, Disk.Access.DIRECT)));
    }

    DiskFile redoLog(Disk.Access access) throws IOException {
        return open(REDO_LOG, access);
    }

    DiskFile flushLog(Disk.Access access) throws IOException {
        return open(FLUSH_LOG, access);
    }

    private <T extends Closeable> T keep(T part) {
        opened.add(part);
        return part;
    }

    private DiskFile open(String name, Disk.Access access) throws IOException {
        try {
            return keep(disk.open(name, access));
        } catch (NoSuchFileException e) {
            throw new DamagedFileException(disk.directory().resolve(name), 0, "the file is missing");
        }
    }

    @Override
    public void close() throws IOException {
        IOException failure = null;
        for (Closeable part : opened) {
            try {
                part.close();
            } catch (IOException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
