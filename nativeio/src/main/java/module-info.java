/** Batches of aligned reads and writes on files. A part of piotree, with no API of its own. */
@SuppressWarnings({"module", "requires-automatic"}) // Its users are built after it, and JNA's jar has only a name.
module io.piotree.nativeio {
    requires com.sun.jna;
    // For O_DIRECT without native code.
    requires jdk.unsupported;
    requires static io.netty.common;
    requires static io.netty.transport;
    requires static io.netty.transport.classes.io_uring;
    requires static org.jspecify;

    exports io.piotree.io to
            io.piotree,
            io.piotree.recovery;
    exports io.piotree.io.local to
            io.piotree;
    exports io.piotree.io.scratch to
            io.piotree;
    exports io.piotree.io.os to
            io.piotree;
}
