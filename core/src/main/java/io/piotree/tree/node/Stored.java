package io.piotree.tree.node;

import io.piotree.cipher.Encryption;
import io.piotree.compress.Compression;
import io.piotree.io.DamagedFileException;
import io.piotree.storage.DataFile;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** The way from a segment's bytes on the disk to those that are searched and cached. */
final class Stored {
    private Stored() {}

    /** The checksum of a filter or of a compressed segment, neither of which is runs. */
    static int checksum(byte[] whole) {
        return Run.chain(0, whole, 0, whole.length);
    }

    /** The bytes once they are decrypted, or null unless they are intact. */
    static byte @Nullable [] intact(SegmentRef ref, byte[] stored, Encryption encryption) {
        byte[] plain = ref.index() == SegmentRef.APPENDED
                ? AppendedRuns.decrypt(stored, encryption)
                : encryption.decrypt(stored);
        if (plain == null || plain.length == 0) {
            return null;
        }
        boolean matches = (ref.index() == SegmentRef.FILTER || isCompressed(ref, plain))
                ? checksum(plain) == ref.checksum()
                : Segment.isIntact(plain, ref.checksum());
        return matches ? plain : null;
    }

    /** Takes what {@link #intact} gave. */
    static byte[] decode(SegmentRef ref, byte[] stored, DataFile data) throws DamagedFileException {
        byte[] bytes = stored;
        if (isCompressed(ref, stored)) {
            try {
                bytes = Compression.inflate(stored);
            } catch (DataFormatException e) {
                throw damage(ref, data, "cannot be inflated: " + e.getMessage());
            }
            bytes = Segment.isOneRun(bytes) ? bytes : null;
        } else if (ref.index() == SegmentRef.INTERNAL_OF_FORMAT_1) {
            bytes = Format1.internalNode(stored);
        }
        if (bytes == null) {
            throw damage(ref, data, "makes no sense");
        }
        return bytes;
    }

    static DamagedFileException damage(SegmentRef ref, DataFile data, String problem) {
        String what = ref.isInternal() ? "an internal node" : "a leaf's segment";
        return new DamagedFileException(
                data.path(), ref.spanIn(data).position(), what + " of " + ref.length() + " bytes " + problem);
    }

    /** A plain one ends with where the run before it ends, and it has none. */
    private static boolean isCompressed(SegmentRef ref, byte[] stored) {
        return ref.isOfBase() && stored[stored.length - 1] != 0;
    }
}
