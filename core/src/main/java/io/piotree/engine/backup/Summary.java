package io.piotree.engine.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.entry.Bytes;
import io.piotree.io.Disk;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a manifest says in the clear, which is all that listing and pruning need. It lies around the body:
 *
 * <pre>
 * 8 bytes of magic, u32 version, u32 checksum of those
 * the body's frames
 * number of the generation, number id, number when it was taken, number bytes of its new packs, bytes wrapped key
 * number of packs; each: number id, number length, number live bytes
 * u32 length of those two lines, u32 checksum of them
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Summary(ManifestName name, long millis, long newPackBytes, byte[] wrappedKey, Map<Long, Pack> packs) {
    static final int FORMAT_VERSION = 1;

    /** Where the body starts. The fields before it keep their places in every version. */
    static final int BODY = 16;

    private static final byte[] MAGIC = "piotreeG".getBytes(US_ASCII);
    private static final int VERSION = 8;
    private static final int CHECKSUM = 12;
    private static final int TRAILER = 8;

    /** Enough for 15 TiB in full packs. */
    private static final int LONGEST = 16 << 20;

    /** One that was read, and where it lay. */
    record Found(Summary summary, long bodyEnd, long fileLength) {}

    static void appendHeader(OutputFile file) throws IOException {
        byte[] header = Arrays.copyOf(MAGIC, BODY);
        Bytes.putInt(header, VERSION, FORMAT_VERSION);
        Bytes.putInt(header, CHECKSUM, Bytes.checksum(header, 0, CHECKSUM));
        file.append(header);
    }

    void appendTo(OutputFile file) throws IOException {
        Encoder out = new Encoder(256).number(name.number()).number(name.id()).number(millis);
        out.number(newPackBytes).bytes(wrappedKey).number(packs.size());
        packs.forEach((id, pack) -> out.number(id).number(pack.length()).number(pack.live()));
        if (out.length() > LONGEST) {
            throw new IOException("a generation cannot have as many as " + packs.size() + " packs");
        }
        byte[] bytes = Arrays.copyOf(out.toArray(), out.length() + TRAILER);
        Bytes.putInt(bytes, out.length(), out.length());
        Bytes.putInt(bytes, out.length() + Integer.BYTES, Bytes.checksum(bytes, 0, out.length()));
        file.append(bytes);
    }

    static Found read(Disk disk, ManifestName name) throws IOException {
        try (InputFile file = new InputFile(disk, name.file())) {
            return read(file, name);
        }
    }

    static Found read(InputFile file, ManifestName name) throws IOException {
        checkHeader(file);
        long end = file.length() - TRAILER;
        byte[] trailer = file.read(end, TRAILER);
        int length = Bytes.getInt(trailer, 0);
        if (length < 0 || length > Math.min(LONGEST, end - BODY)) {
            throw file.damage(end, "it does not end as a manifest does");
        }
        byte[] bytes = file.read(end - length, length);
        Decoder in = new Decoder(bytes, length, file.path(), end - length);
        if (Bytes.checksum(bytes, 0, length) != Bytes.getInt(trailer, Integer.BYTES)) {
            throw in.damage("its summary does not match its checksum");
        } else if (in.number() != name.number() || in.number() != name.id()) {
            throw in.damage("it was written under another name");
        }
        Summary summary = new Summary(name, in.number(), in.number(), in.bytes(), new TreeMap<>());
        for (int left = in.count(); left > 0; left--) {
            summary.packs.put(in.number(), new Pack(in.number(), in.number()));
        }
        return new Found(summary, end - length, end + TRAILER);
    }

    private static void checkHeader(InputFile file) throws IOException {
        byte[] header = file.read(0, BODY);
        if (!Arrays.equals(header, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
                || Bytes.checksum(header, 0, CHECKSUM) != Bytes.getInt(header, CHECKSUM)) {
            throw file.damage(0, "it does not start as a manifest does");
        }
        int version = Bytes.getInt(header, VERSION);
        if (version != FORMAT_VERSION) {
            throw new NewerFormatException(file.path(), version);
        }
    }
}
