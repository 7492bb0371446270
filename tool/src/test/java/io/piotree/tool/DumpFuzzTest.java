package io.piotree.tool;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.fuzz.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

class DumpFuzzTest extends FuzzTarget {
    DumpFuzzTest() {
        super(RefusedException.class);
    }

    @Override
    protected List<byte[]> seeds() {
        return List.of(Stores.SMALL_DUMP.getBytes(US_ASCII));
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        DumpReader.read(new ByteArrayInputStream(input), "dump", new DumpWriter(OutputStream.nullOutputStream()));
    }
}
