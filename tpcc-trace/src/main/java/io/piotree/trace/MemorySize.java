package io.piotree.trace;

import io.piotree.trace.support.BadInputException;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a memory budget such as 4M or 1GiB. Units are powers of 1024, in any case. */
final class MemorySize implements ITypeConverter<Long> {
    private static final Pattern SIZE = Pattern.compile("([0-9]+) ?(?:([KMG])(?:IB)?)?");
    // The store's limits, checked here so that a slip is caught before a long trace is decoded.
    private static final BigInteger LEAST = BigInteger.ONE.shiftLeft(20);
    private static final BigInteger MOST = BigInteger.ONE.shiftLeft(40);

    @Override
    public Long convert(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            throw new TypeConversionException(
                    BadInputException.quote(text) + " is not a size: write a whole number and K, M or G, such as 4M");
        }
        int power = size.group(2) == null ? 0 : "KMG".indexOf(size.group(2)) + 1;
        BigInteger bytes = new BigInteger(size.group(1)).shiftLeft(10 * power);
        if (bytes.compareTo(LEAST) < 0 || bytes.compareTo(MOST) > 0) {
            throw new TypeConversionException(BadInputException.quote(text) + " is not between 1M and 1024G");
        }
        return bytes.longValueExact();
    }
}
