package io.piotree.tool;

import java.io.IOException;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/** RocksDB's native code, which only an import loads. */
final class RocksLibrary {
    private RocksLibrary() {}

    static void load() throws IOException {
        try {
            RocksDB.loadLibrary();
        } catch (RuntimeException | LinkageError e) {
            throw new IOException(explain(e), e);
        }
    }

    private static String explain(Throwable failure) {
        if (!isBundled()) {
            return "this jar has RocksDB's library only for Linux with glibc and for macOS, on x86-64 and aarch64, and"
                    + " this is " + System.getProperty("os.name") + (Environment.isMuslLibc() ? " with musl" : "")
                    + " on " + System.getProperty("os.arch") + ": import on another machine, and copy the store here";
        }
        Throwable cause = failure.getCause() == null ? failure : failure.getCause();
        return "RocksDB's library could not be loaded (" + cause.getMessage() + "). It is unpacked into "
                + System.getProperty("java.io.tmpdir") + ", which must be writable and not mounted noexec: name"
                + " another with java -Djava.io.tmpdir=DIR";
    }

    private static boolean isBundled() {
        try {
            return RocksDB.class.getResource("/" + Environment.getJniLibraryFileName("rocksdb")) != null;
        } catch (UnsupportedOperationException unknownSystem) {
            return false;
        }
    }
}
