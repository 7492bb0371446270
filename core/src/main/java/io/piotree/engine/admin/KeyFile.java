package io.piotree.engine.admin;

import io.piotree.cipher.Encryption;
import io.piotree.entry.Bytes;
import io.piotree.io.AlignedBuffer;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.storage.DataHeader;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * The file that has an encrypted store's data key, under its user's. Its checksum tells a wrong key from damage. All
 * depends on it, so it has two copies, each at the start of 4 KiB:
 *
 * <pre>
 * u32 checksum of the next two fields, u8 length, the wrapped key
 * </pre>
 */
public final class KeyFile {
    static final String NAME = "piotree.key";
    static final String NEW_NAME = "piotree.new-key";

    private static final int COPY_BYTES = 4096;
    private static final int COPIES = 2;
    private static final int LENGTH = Integer.BYTES;
    private static final int KEY = LENGTH + 1;

    private KeyFile() {}

    /** Throws {@link io.piotree.cipher.KeyMismatchException} unless the key, or the lack of one, suits the store. */
    public static Encryption read(Disk disk, DataHeader header, @Nullable SecretKey key) throws IOException {
        byte[] wrapped = header.encrypted() ? intactCopies(disk, 1).get(0) : Encryption.NONE.wrappedKey();
        return Encryption.unwrap(wrapped, key, disk.directory());
    }

    /** The same data key, as the file now has it. */
    public static Encryption reread(Disk disk, Encryption known) throws IOException {
        return known.isOn() ? known.wrappedAs(intactCopies(disk, 1).get(0)) : known;
    }

    public static void verify(Disk disk) throws IOException {
        intactCopies(disk, COPIES);
    }

    /** Takes the place of any that there is, durably. A crash leaves the one or the other. */
    public static void write(Disk disk, Encryption encryption) throws IOException {
        byte[] wrapped = encryption.wrappedKey();
        byte[] copy = new byte[KEY + wrapped.length];
        copy[LENGTH] = (byte) wrapped.length;
        System.arraycopy(wrapped, 0, copy, KEY, wrapped.length);
        Bytes.putInt(copy, 0, Bytes.checksum(copy, LENGTH, copy.length - LENGTH));
        disk.create(NEW_NAME, COPIES * COPY_BYTES);
        try (DiskFile file = disk.open(NEW_NAME, Disk.Access.BUFFERED);
                AlignedBuffer buffer = new AlignedBuffer(COPIES * COPY_BYTES)) {
            for (int i = 0; i < COPIES; i++) {
                buffer.put(i * COPY_BYTES, copy);
            }
            file.write(0, buffer, 0, buffer.capacity());
            file.sync();
        }
        disk.rename(NEW_NAME, NAME);
        disk.sync();
    }

    private static List<byte[]> intactCopies(Disk disk, int least) throws IOException {
        List<byte[]> intact = new ArrayList<>();
        try (DiskFile file = disk.open(NAME, Disk.Access.BUFFERED);
                AlignedBuffer buffer = new AlignedBuffer(COPIES * COPY_BYTES)) {
            file.readUpTo(0, buffer, 0, buffer.capacity());
            byte[] copy = new byte[COPY_BYTES];
            for (int i = 0; i < COPIES; i++) {
                buffer.get(i * COPY_BYTES, copy);
                int length = copy[LENGTH] & 0xff;
                if (Bytes.getInt(copy, 0) == Bytes.checksum(copy, LENGTH, 1 + length)) {
                    intact.add(Arrays.copyOfRange(copy, KEY, KEY + length));
                }
            }
        } catch (NoSuchFileException e) {
            throw new DamagedFileException(disk.directory().resolve(NAME), 0, "the file is missing");
        }
        if (intact.size() < least) {
            throw new DamagedFileException(
                    disk.directory().resolve(NAME),
                    0,
                    intact.isEmpty()
                            ? "neither copy of the key is intact"
                            : "one copy of the key is damaged; changing the key, even to itself, mends that");
        }
        return intact;
    }
}
