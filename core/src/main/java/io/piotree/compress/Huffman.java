package io.piotree.compress;

import static io.piotree.compress.BackwardBits.log2;
import static io.piotree.compress.FrameDecoder.require;
import static io.piotree.compress.FrameDecoder.take;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.DataFormatException;

/** The code of a block's literals, as a table by the next few bits. Immutable. */
final class Huffman {
    private static final int LONGEST_CODE = 11;
    private static final int LARGEST_LOG_OF_WEIGHTS = 6;
    /** A header from this on counts weights that follow as they are. */
    private static final int PLAIN = 128;

    private final int longest;
    private final byte[] symbols;
    private final int[] lengths;

    /** The last symbol's weight is left out, being what fills the table. */
    private Huffman(int[] weights, int given) throws DataFormatException {
        long filled = Arrays.stream(weights)
                .mapToLong(weight -> 1L << Math.min(weight, 16) >> 1)
                .sum();
        longest = log2((int) filled) + 1;
        int rest = (1 << longest) - (int) filled;
        require(filled > 0 && longest <= LONGEST_CODE && Integer.bitCount(rest) == 1, "a code is incomplete");
        weights[given] = log2(rest) + 1;
        symbols = new byte[1 << longest];
        lengths = new int[1 << longest];
        for (int weight = 1, at = 0; weight <= longest; weight++) {
            for (int symbol = 0; symbol <= given; symbol++) {
                for (int left = weights[symbol] == weight ? 1 << (weight - 1) : 0; left > 0; left--, at++) {
                    symbols[at] = (byte) symbol;
                    lengths[at] = longest + 1 - weight;
                }
            }
        }
    }

    static Huffman read(ByteBuffer in) throws DataFormatException {
        int header = in.get() & 0xff;
        int[] weights = new int[256];
        if (header < PLAIN) {
            return new Huffman(weights, readCoded(take(in, header), weights));
        }
        int given = header - PLAIN + 1;
        ByteBuffer pairs = take(in, (given + 1) / 2);
        for (int i = 0; i < given; i++) {
            weights[i] = (pairs.get(i / 2) >> (i % 2 == 0 ? 4 : 0)) & 15;
        }
        return new Huffman(weights, given);
    }

    /** Two states take turns until the stream runs out. Returns how many weights they gave. */
    private static int readCoded(ByteBuffer in, int[] weights) throws DataFormatException {
        FiniteStates table = FiniteStates.read(in, LARGEST_LOG_OF_WEIGHTS);
        BackwardBits bits = new BackwardBits(in);
        int[] states = {table.first(bits), table.first(bits)};
        int count = 0;
        for (; bits.left() >= 0; count++) {
            weights[count] = table.symbolOf(states[count % 2]);
            states[count % 2] = table.after(states[count % 2], bits);
        }
        weights[count] = table.symbolOf(states[count % 2]);
        return count + 1;
    }

    void decode(ByteBuffer stream, byte[] into, int from, int to) throws DataFormatException {
        BackwardBits bits = new BackwardBits(stream);
        for (int i = from; i < to; i++) {
            int code = bits.peek(longest);
            into[i] = symbols[code];
            bits.read(lengths[code]);
        }
        require(bits.left() == 0, "a stream of literals is not as long as they are");
    }
}
