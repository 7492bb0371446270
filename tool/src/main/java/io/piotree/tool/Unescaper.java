package io.piotree.tool;

import java.util.Arrays;
import java.util.HexFormat;

/** Reads {@link Notation#ESCAPED} a byte at a time. A bad escape gets {@link IllegalArgumentException}. */
final class Unescaper {
    private enum State {
        PLAIN,
        BACKSLASH,
        HIGH_DIGIT,
        LOW_DIGIT
    }

    private State state = State.PLAIN;
    private byte[] bytes = new byte[64];
    private int length;
    private int high;

    void accept(byte next) {
        if (state == State.PLAIN && next != '\\') {
            add(next);
        } else if (state == State.PLAIN) {
            state = State.BACKSLASH;
        } else if (state == State.BACKSLASH && next == '\\') {
            add(next);
        } else if (state == State.BACKSLASH && next == 'x') {
            state = State.HIGH_DIGIT;
        } else if (state == State.BACKSLASH || !HexFormat.isHexDigit(next)) {
            throw badEscape();
        } else if (state == State.HIGH_DIGIT) {
            high = HexFormat.fromHexDigit(next);
            state = State.LOW_DIGIT;
        } else {
            add((byte) (high << 4 | HexFormat.fromHexDigit(next)));
        }
    }

    int length() {
        return length;
    }

    byte[] finish() {
        if (state != State.PLAIN) {
            throw badEscape();
        }
        return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
    }

    private void add(byte next) {
        if (length == bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * length);
        }
        bytes[length++] = next;
        state = State.PLAIN;
    }

    private static IllegalArgumentException badEscape() {
        return new IllegalArgumentException("a backslash must start \\\\ or \\xHH");
    }
}
