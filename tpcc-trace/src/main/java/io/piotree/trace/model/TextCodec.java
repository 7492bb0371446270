package io.piotree.trace.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.trace.support.BadInputException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** UTF-8, ended by a zero byte: PostgreSQL's text cannot hold one, and it sorts a string before its extensions. */
final class TextCodec implements Codec {
    @Override
    public byte[] encode(String value) {
        if (value.indexOf(0) >= 0) {
            throw new BadInputException("text cannot hold a NUL character");
        }
        return (value + '\0').getBytes(UTF_8);
    }

    @Override
    public String decode(ByteBuffer in) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (byte next = in.get(); next != 0; next = in.get()) {
            text.write(next);
        }
        return text.toString(UTF_8);
    }
}
