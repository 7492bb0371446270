package io.piotree.trace;

import io.piotree.trace.support.BadInputException;
import picocli.CommandLine.TypeConversionException;

/** Reads a memory budget, and checks the store's limits, so that a slip is caught before a long trace is decoded. */
final class MemorySize extends ByteSize {
    @Override
    public Long convert(String text) {
        long bytes = super.convert(text);
        if (bytes < 1L << 20 || bytes > 1L << 40) {
            throw new TypeConversionException(BadInputException.quote(text) + " is not between 1M and 1024G");
        }
        return bytes;
    }
}
