package io.piotree.trace.model;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A byte for the class of the number, in PostgreSQL's order. One that is finite and not zero goes on with its exponent
 * and its digits without trailing zeros, all inverted if it is negative. So 1.5 and 1.50 are one key.
 */
final class NumericCodec implements Codec {
    private static final Pattern NUMBER = Pattern.compile("[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]{1,6})?");
    private static final List<String> CLASSES = List.of("", "-infinity", "-", "0", "+", "infinity", "nan");
    private static final byte NEGATIVE = 2;
    private static final byte ZERO = 3;
    private static final byte POSITIVE = 4;
    private static final IntegerCodec EXPONENT = new IntegerCodec(3);

    /** More than a key can hold. Parsing takes time in the square of the length. */
    private static final int MAX_LENGTH = 2 * Keys.MAX_LENGTH;

    /** Beyond this many zeros, an exponent is written. */
    private static final int MAX_PLAIN_SCALE = 40;

    /** PostgreSQL's own limit on digits before the point. */
    private static final int MAX_EXPONENT = 131_072;

    @Override
    public byte[] encode(String value) {
        if (value.length() > MAX_LENGTH) {
            throw new OutOfRangeException();
        } else if (NUMBER.matcher(value).matches()) {
            return encode(new BigDecimal(value).stripTrailingZeros());
        }
        int special = CLASSES.indexOf(value.toLowerCase(Locale.ROOT));
        if (special <= 0 || special == NEGATIVE || special == POSITIVE) {
            throw new IllegalArgumentException();
        }
        return new byte[] {(byte) special};
    }

    private static byte[] encode(BigDecimal number) {
        if (number.signum() == 0) {
            return new byte[] {ZERO};
        }
        int exponent = number.precision() - number.scale();
        if (Math.abs(exponent) > MAX_EXPONENT) {
            throw new OutOfRangeException();
        }
        byte[] digits = new TextCodec().encode(number.unscaledValue().abs().toString());
        byte[] bytes = ByteBuffer.allocate(1 + EXPONENT.width() + digits.length)
                .put((byte) 0)
                .put(EXPONENT.bytes(exponent))
                .put(digits)
                .array();
        if (number.signum() < 0) {
            Keys.invert(bytes);
        }
        bytes[0] = number.signum() < 0 ? NEGATIVE : POSITIVE;
        return bytes;
    }

    @Override
    public String decode(ByteBuffer in) {
        byte sign = in.get();
        if (sign != NEGATIVE && sign != POSITIVE) {
            return CLASSES.get(sign);
        }
        ByteBuffer rest = Keys.remainder(in, sign == NEGATIVE);
        int exponent = (int) EXPONENT.number(rest);
        String digits = new TextCodec().decode(rest);
        in.position(in.position() + rest.position());
        BigDecimal size = new BigDecimal(new BigInteger(digits), digits.length() - exponent);
        return (sign == NEGATIVE ? "-" : "")
                + (Math.abs(size.scale()) <= MAX_PLAIN_SCALE ? size.toPlainString() : size.toString());
    }
}
