package io.piotree.io;

import java.util.Locale;

/** A way to keep a batch in flight, in the order that the automatic choice tries them. */
public enum Backend {
    /** Linux io_uring, through JNA. */
    IO_URING,
    /** Linux kernel AIO, through JNA. */
    AIO,
    /** Pure Java: a shared pool of threads, each with one request in flight. */
    PORTABLE,
    /** Linux io_uring, through Netty's transport, which is optional. It is never chosen, only asked for. */
    NETTY;

    /** The name that users see and type. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
