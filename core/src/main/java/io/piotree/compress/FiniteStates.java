package io.piotree.compress;

import static io.piotree.compress.BackwardBits.log2;
import static io.piotree.compress.FrameDecoder.require;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.DataFormatException;

/** A table of Finite State Entropy: for each state, its symbol and the way to the next. Immutable. */
final class FiniteStates {
    /** The share of a symbol that is rarer than one state in all. */
    static final int RARE = -1;

    private static final int MOST_SYMBOLS = 256;

    private final int log;
    private final int[] symbols;
    private final int[] bits;
    private final int[] bases;

    /** Takes each symbol's share of the states, which come to {@code 1 << log}. */
    FiniteStates(int log, int... shares) {
        int size = 1 << log;
        this.log = log;
        symbols = new int[size];
        bits = new int[size];
        bases = new int[size];
        int end = size;
        for (int symbol = 0; symbol < shares.length; symbol++) {
            if (shares[symbol] == RARE) {
                symbols[--end] = symbol;
            }
        }
        for (int symbol = 0, at = 0; symbol < shares.length; symbol++) {
            for (int i = 0; i < shares[symbol]; i++) {
                symbols[at] = symbol;
                do {
                    at = (at + size / 2 + size / 8 + 3) % size;
                } while (at >= end);
            }
        }
        int[] next = Arrays.stream(shares).map(Math::abs).toArray();
        for (int state = 0; state < size; state++) {
            int nth = next[symbols[state]]++;
            bits[state] = log - log2(nth);
            bases[state] = (nth << bits[state]) - size;
        }
    }

    static FiniteStates ofOnly(int symbol) {
        int[] shares = new int[symbol + 1];
        shares[symbol] = 1;
        return new FiniteStates(0, shares);
    }

    /** Reads the description of one. */
    static FiniteStates read(ByteBuffer in, int largestLog) throws DataFormatException {
        ForwardBits description = new ForwardBits(in);
        int log = description.read(4) + 5;
        require(log <= largestLog, "a table is too large");
        int[] shares = new int[MOST_SYMBOLS];
        for (int symbol = 0, left = 1 << log; left > 0; ) {
            int share = description.readUpTo(left + 1) - 1;
            shares[symbol++] = share;
            left -= Math.abs(share);
            for (int zeros = 3; share == 0 && zeros == 3; symbol += zeros) {
                zeros = description.read(2);
            }
        }
        return new FiniteStates(log, shares);
    }

    int first(BackwardBits in) {
        return in.read(log);
    }

    int symbolOf(int state) {
        return symbols[state];
    }

    int after(int state, BackwardBits in) {
        return bases[state] + in.read(bits[state]);
    }

    private static final class ForwardBits {
        private final ByteBuffer in;
        private int held;
        private int count;

        ForwardBits(ByteBuffer in) {
            this.in = in;
        }

        int read(int bits) {
            for (; count < bits; count += Byte.SIZE) {
                held |= (in.get() & 0xff) << count;
            }
            int number = held & ((1 << bits) - 1);
            held >>>= bits;
            count -= bits;
            return number;
        }

        /** The smaller numbers take a bit less, as far as there are codes to spare. */
        int readUpTo(int most) {
            int bits = log2(most);
            int spare = (2 << bits) - 1 - most;
            int low = read(bits);
            return low < spare || read(1) == 0 ? low : low + (1 << bits) - spare;
        }
    }
}
