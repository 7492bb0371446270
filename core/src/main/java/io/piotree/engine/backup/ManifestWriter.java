package io.piotree.engine.backup;

import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.Traits;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Time;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;

/** Writes a manifest as its generation's ranges come, and counts what they use of each pack. */
final class ManifestWriter {
    private final OutputFile file;
    private final ManifestName name;
    private final byte[] wrappedKey;
    private final FrameWriter body;
    private final Map<Long, Long> liveBytes = new TreeMap<>();

    ManifestWriter(OutputFile file, ManifestName name, Encryption encryption, Traits traits) throws IOException {
        this.file = file;
        this.name = name;
        this.wrappedKey = encryption.wrappedKey();
        this.body = new FrameWriter(file, name.id(), encryption, traits.shape().compresses());
        Summary.appendHeader(file);
        ManifestBody.writeStart(body, name.number(), traits);
    }

    void startTree(TreeState tree) throws IOException {
        ManifestBody.writeTree(body, tree);
    }

    void add(Range range) throws IOException {
        range.encode(body);
        range.pieces().forEach(piece -> liveBytes.merge(piece.pack(), piece.length(), Long::sum));
    }

    /** Makes its bytes durable. It takes the length of each pack by its id. */
    Listing finish(Time.Stored time, long takenAt, long newPackBytes, LongUnaryOperator lengths) throws IOException {
        ManifestBody.writeEnd(body, time);
        body.endFrame();
        Summary summary = new Summary(name, takenAt, newPackBytes, wrappedKey, new TreeMap<>());
        liveBytes.forEach((id, live) -> summary.packs().put(id, new Pack(lengths.applyAsLong(id), live)));
        summary.appendTo(file);
        file.finish();
        return Listing.of(summary, file.length());
    }
}
