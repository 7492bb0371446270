package io.piotree.trace;

import io.piotree.trace.support.BadInputException;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a size such as 512, 4M or 1GiB. Units are powers of 1024, in any case. */
class ByteSize implements ITypeConverter<Long> {
    private static final Pattern SIZE = Pattern.compile("([0-9]+) ?(?:([KMG])(?:IB)?)?");

    /** One that is too large for a long is the largest, which every limit refuses. */
    @Override
    public Long convert(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            throw new TypeConversionException(
                    BadInputException.quote(text) + " is not a size: write a whole number and K, M or G, such as 4M");
        }
        int power = size.group(2) == null ? 0 : "KMG".indexOf(size.group(2)) + 1;
        return new BigInteger(size.group(1))
                .shiftLeft(10 * power)
                .min(BigInteger.valueOf(Long.MAX_VALUE))
                .longValue();
    }
}
