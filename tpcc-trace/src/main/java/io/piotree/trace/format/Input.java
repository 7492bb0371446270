package io.piotree.trace.format;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;

/** A trace's bytes, unpacked if they were gzip, and what their start shows them to be. */
record Input(InputStream bytes, boolean gzip, boolean binary) {
    private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};

    static Input of(InputStream raw) throws IOException {
        PushbackInputStream outer = new PushbackInputStream(raw, BinaryForm.MAGIC.length);
        boolean gzip = startsWith(outer, GZIP_MAGIC);
        PushbackInputStream inner = gzip ? new PushbackInputStream(new Gunzip(outer), BinaryForm.MAGIC.length) : outer;
        return new Input(inner, gzip, startsWith(inner, BinaryForm.MAGIC));
    }

    private static boolean startsWith(PushbackInputStream in, byte[] magic) throws IOException {
        byte[] head = in.readNBytes(magic.length);
        in.unread(head);
        return Arrays.equals(head, magic);
    }
}
