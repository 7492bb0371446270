package io.piotree.engine.backup;

import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.StoreDirectory;
import io.piotree.engine.admin.StoreLoad;
import io.piotree.engine.config.Settings;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/** A generation that is open to be read. It takes no lock. One user at a time. */
public final class StoredGeneration implements Closeable {
    private final InputFile manifest;
    private final Summary.Found found;
    private final Encryption encryption;
    private final PackReader packs;

    StoredGeneration(Disk disk, Summary.Found found, Encryption encryption) throws IOException {
        this.manifest = new InputFile(disk, found.summary().name().file());
        this.found = found;
        this.encryption = encryption;
        this.packs = new PackReader(disk, encryption);
    }

    public static StoredGeneration open(Disk disk, ManifestName name, @Nullable SecretKey key) throws IOException {
        Summary.Found found = Summary.read(disk, name);
        byte[] wrapped = found.summary().wrappedKey();
        return new StoredGeneration(
                disk, found, Encryption.unwrap(wrapped, key, disk.directory().resolve(name.file())));
    }

    /** Reads all that a restore would, and checks that its packs are whole. */
    public void verify() throws IOException {
        for (Map.Entry<Long, Pack> pack : summary().packs().entrySet()) {
            packs.checkLength(pack.getKey(), pack.getValue());
        }
        ManifestBody body = body();
        while (body.nextTree() != null) {
            EntryCursor entries = new TreeEntries(body);
            while (entries.next() != null) {
                // Each is checked as it is read.
            }
        }
    }

    public void restoreTo(Disk target, Settings settings) throws IOException {
        List<String> others = StoreDirectory.contents(target);
        if (!others.isEmpty()) {
            throw new IllegalArgumentException(
                    "a restore needs an empty directory, and " + target.directory() + " holds " + others.get(0));
        }
        ManifestBody body = body();
        StoreLoad.run(target, settings, encryption, body.traits(), copy -> {
            for (ManifestBody.Tree tree = body.nextTree(); tree != null; tree = body.nextTree()) {
                copy.addTree(tree.name(), tree.timeToLive(), tree.merging(), new TreeEntries(body));
            }
            return body.finish();
        });
    }

    Summary summary() {
        return found.summary();
    }

    PackReader packs() {
        return packs;
    }

    /** From its start. */
    ManifestBody body() throws IOException {
        long id = summary().name().id();
        FrameReader.Frames frames = offset -> Frame.read(manifest, id, encryption, offset, found.bodyEnd());
        return new ManifestBody(new FrameReader(frames, manifest.path(), Summary.BODY, found.bodyEnd()), summary());
    }

    @Override
    public void close() throws IOException {
        try (manifest) {
            packs.close();
        }
    }

    /** The puts of the tree that a body has come to. */
    private final class TreeEntries implements EntryCursor {
        private final ManifestBody body;
        private EntryCursor range = () -> null;

        TreeEntries(ManifestBody body) {
            this.body = body;
        }

        @Override
        public @Nullable Entry next() throws IOException {
            Entry entry = Delta.nextPut(range);
            for (Range next; entry == null && (next = body.nextRange()) != null; entry = Delta.nextPut(range)) {
                range = packs.entries(next.pieces(), next.keys());
            }
            return entry;
        }
    }
}
