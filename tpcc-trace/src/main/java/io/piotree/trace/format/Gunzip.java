package io.piotree.trace.format;

import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.Messages;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/** Unpacks gzip. It gives out all that came before a fault and only then refuses, so that the right line is blamed. */
final class Gunzip extends InputStream {
    private final GzipCompressorInputStream in;
    private @Nullable IOException fault;

    Gunzip(InputStream packed) {
        try {
            in = GzipCompressorInputStream.builder()
                    .setInputStream(new BufferedInputStream(packed))
                    .setDecompressConcatenated(true)
                    .get();
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        long before = in.getUncompressedCount();
        try {
            if (fault == null) {
                return in.read(bytes, offset, length);
            }
        } catch (IOException e) {
            fault = e;
        }
        if (in.getUncompressedCount() == before) {
            throw refusal(fault);
        }
        return (int) (in.getUncompressedCount() - before);
    }

    private static BadInputException refusal(IOException e) {
        return new BadInputException(
                e instanceof EOFException
                        ? "the gzip data ends early: the file is truncated"
                        : "the gzip data is damaged or truncated: " + Messages.describe(e));
    }
}
