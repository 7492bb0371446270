package io.piotree.trace.format;

import net.openhft.chronicle.bytes.Bytes;

/** The one way in to Chronicle Bytes, so that its settings are in place before its classes load. */
final class Chronicle {
    static {
        System.setProperty("chronicle.analytics.disable", "true");
        System.setProperty("chronicle.announcer.disable", "true");
    }

    private Chronicle() {}

    /** A view of the array, empty and ready for writing. Threads may take turns with it, under a lock of their own. */
    static Bytes<byte[]> wrap(byte[] array) {
        Bytes<byte[]> bytes = Bytes.wrapForWrite(array);
        bytes.singleThreadedCheckDisabled(true);
        return bytes;
    }
}
