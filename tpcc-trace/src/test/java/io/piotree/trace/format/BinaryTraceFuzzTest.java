package io.piotree.trace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** The records of a binary trace, as if their chunk's checksum held. */
class BinaryTraceFuzzTest extends TraceFuzzTest {
    private static final int HEAD = BinaryForm.MAGIC.length + 1 + 2 * Integer.BYTES;

    @Override
    protected List<byte[]> seeds() throws IOException {
        byte[] file = rewritten(EVERYTHING.getBytes(UTF_8), true);
        return List.of(Arrays.copyOfRange(file, HEAD, file.length));
    }

    @Override
    protected void decode(byte[] records) throws IOException {
        super.decode(ByteBuffer.allocate(HEAD + records.length)
                .put(BinaryForm.MAGIC)
                .put((byte) BinaryForm.VERSION)
                .putInt(records.length)
                .putInt(BinaryForm.checksum(0, records, records.length))
                .put(records)
                .array());
    }
}
