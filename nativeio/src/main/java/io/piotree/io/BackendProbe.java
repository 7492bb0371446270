package io.piotree.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the first backend that can really read a file. It writes nothing, so it works on a full disk. */
final class BackendProbe {
    private BackendProbe() {}

    static BackendChoice choose(Path file, boolean readOnly, Geometry geometry, @Nullable Backend forced)
            throws IOException {
        List<String> notes = new ArrayList<>();
        for (Backend backend : forced == null ? List.of(Backend.IO_URING, Backend.AIO) : List.of(forced)) {
            if (backend == Backend.PORTABLE) {
                break;
            }
            try {
                probe(file, readOnly, geometry, backend);
                notes.add(backend.label() + (forced == null ? " passed its probe" : " was asked for"));
                return new BackendChoice(backend, String.join("; ", notes));
            } catch (IOException | LinkageError e) {
                notes.add(
                        backend.label() + " is unavailable (" + (e instanceof IOException ? e.getMessage() : e) + ")");
                if (forced != null) {
                    throw new IOException(notes.get(0), e);
                }
            }
        }
        try (PortableFile portable = PortableFile.open(file, true, readOnly, geometry)) {
            notes.add((forced == null ? "portable is the fallback" : "portable was asked for")
                    + (portable.isDirect() ? "" : ", through the page cache since O_DIRECT is refused"));
        }
        return new BackendChoice(Backend.PORTABLE, String.join("; ", notes));
    }

    private static void probe(Path path, boolean readOnly, Geometry geometry, Backend backend) throws IOException {
        Jna.load();
        try (NativeFile file = NativeFile.open(path, Disk.Access.DIRECT, readOnly, geometry, QueuePool.of(backend))) {
            file.probe();
        }
    }
}
