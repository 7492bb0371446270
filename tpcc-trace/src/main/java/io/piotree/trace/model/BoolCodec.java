package io.piotree.trace.model;

import java.nio.ByteBuffer;
import java.util.Locale;

/** One byte, with false first. */
final class BoolCodec implements Codec {
    @Override
    public byte[] encode(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "f", "false" -> new byte[] {'f'};
            case "t", "true" -> new byte[] {'t'};
            default -> throw new IllegalArgumentException();
        };
    }

    @Override
    public String decode(ByteBuffer in) {
        return String.valueOf((char) in.get());
    }
}
