package io.piotree.engine.backup;

import io.piotree.io.Disk;
import java.io.IOException;

/**
 * What can be told of a generation without its key.
 *
 * @param bytes of all the files that it needs
 * @param addedBytes of those that were written for it
 */
public record Listing(long number, long millis, long bytes, long addedBytes, boolean encrypted) {
    public static Listing read(Disk disk, ManifestName name) throws IOException {
        Summary.Found found = Summary.read(disk, name);
        return of(found.summary(), found.fileLength());
    }

    static Listing of(Summary summary, long manifestBytes) {
        return new Listing(
                summary.name().number(),
                summary.millis(),
                manifestBytes
                        + summary.packs().values().stream()
                                .mapToLong(Pack::length)
                                .sum(),
                manifestBytes + summary.newPackBytes(),
                summary.wrappedKey().length > 0);
    }
}
