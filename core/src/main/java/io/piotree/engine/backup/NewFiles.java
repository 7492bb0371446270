package io.piotree.engine.backup;

import io.piotree.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/** The files of a generation that is being written. Unless it is published, closing removes them. */
final class NewFiles implements Closeable {
    private static final SecureRandom IDS = new SecureRandom();

    private final Disk disk;
    private final List<String> names = new ArrayList<>();

    NewFiles(Disk disk) {
        this.disk = disk;
    }

    /** For a file's name, which no other contents may ever have had, here or in any copy of the directory. */
    static long newId() {
        return IDS.nextLong() >>> 1;
    }

    OutputFile create(String name) throws IOException {
        names.add(name);
        return new OutputFile(disk, name);
    }

    /** Takes files whose bytes are durable. */
    void publish(ManifestName manifest) throws IOException {
        // No crash may keep the manifest's name and lose a pack's.
        disk.sync();
        // A rename that fails may have happened. If not, the next run finds that no manifest needs them.
        names.clear();
        disk.rename(manifest.unfinished(), manifest.file());
        disk.sync();
    }

    @Override
    public void close() throws IOException {
        for (String name : names) {
            disk.delete(name);
        }
    }
}
