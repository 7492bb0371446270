package io.piotree.trace.model;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Pattern;

/** The sixteen bytes as they are written. */
final class UuidCodec implements Codec {
    private static final Pattern FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    @Override
    public byte[] encode(String value) {
        if (!FORM.matcher(value).matches()) {
            throw new IllegalArgumentException();
        }
        return HexFormat.of().parseHex(value.replace("-", ""));
    }

    @Override
    public String decode(ByteBuffer in) {
        return new UUID(in.getLong(), in.getLong()).toString();
    }
}
