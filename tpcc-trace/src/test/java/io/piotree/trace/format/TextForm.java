package io.piotree.trace.format;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;

/** Lets other packages' tests use the text form without a file. */
public final class TextForm {
    private TextForm() {}

    public static Trace writtenAndRead(Trace trace) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        TraceFiles.write(trace, List.of(), false, text);
        return TraceFiles.read("text", new ByteArrayInputStream(text.toByteArray()));
    }
}
