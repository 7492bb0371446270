package io.piotree.compress;

import static io.piotree.compress.FiniteStates.RARE;
import static io.piotree.compress.FrameDecoder.number;
import static io.piotree.compress.FrameDecoder.require;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** Walks the sequences of a frame's blocks. Each is so many literals, and then a match so far back. */
final class Sequences {
    // The tables that a block may use without describing them, and how many bits follow each symbol.
    private static final FiniteStates USUAL_LITERALS =
            new FiniteStates(6, runsOf(1, 4, 1, 3, 11, 2, 3, 1, 9, 2, 1, 3, 1, 2, 5, 1, 4, RARE));
    private static final FiniteStates USUAL_MATCHES =
            new FiniteStates(6, runsOf(1, 1, 1, 4, 1, 3, 6, 2, 37, 1, 7, RARE));
    private static final FiniteStates USUAL_OFFSETS = new FiniteStates(5, runsOf(6, 1, 3, 2, 15, 1, 5, RARE));
    private static final int[] LITERAL_BITS = upTo16(runsOf(16, 0, 4, 1, 2, 2, 2, 3, 1, 4), 6);
    private static final int[] MATCH_BITS = upTo16(runsOf(32, 0, 4, 1, 2, 2, 2, 3, 2, 4, 1, 5), 7);

    private static final int SHORTEST_MATCH = 3;
    private static final int MOST_OFFSET_BITS = 30;

    private final Field literalCodes = new Field(USUAL_LITERALS, 9);
    private final Field offsetCodes = new Field(USUAL_OFFSETS, 8);
    private final Field matchCodes = new Field(USUAL_MATCHES, 9);
    /** The latest first. */
    private final int[] offsets = {1, 4, 8};

    private @Nullable BackwardBits bits;
    private int left;
    private int literals;
    private int match;

    /** Takes what follows a block's literals. */
    void start(ByteBuffer in) throws DataFormatException {
        int first = (int) number(in, 1);
        left = (int)
                (first < 128 ? first : first < 255 ? ((first - 128) << 8) + number(in, 1) : number(in, 2) + 0x7f00);
        if (left > 0) {
            int modes = in.get();
            literalCodes.choose(modes >> 6, in);
            offsetCodes.choose(modes >> 4, in);
            matchCodes.choose(modes >> 2, in);
            bits = new BackwardBits(in);
            for (Field field : List.of(literalCodes, offsetCodes, matchCodes)) {
                field.state = field.table.first(bits);
            }
        }
    }

    boolean next() throws DataFormatException {
        if (left == 0) {
            return false;
        }
        BackwardBits in = requireNonNull(bits);
        require(offsetCodes.symbol() <= MOST_OFFSET_BITS, "a match is too far back");
        int offset = (1 << offsetCodes.symbol()) + in.read(offsetCodes.symbol());
        match = SHORTEST_MATCH + lengthOf(matchCodes.symbol(), MATCH_BITS, in);
        literals = lengthOf(literalCodes.symbol(), LITERAL_BITS, in);
        remember(offset);
        if (--left > 0) {
            for (Field field : List.of(literalCodes, matchCodes, offsetCodes)) {
                field.state = field.table.after(field.state, in);
            }
        }
        require(left > 0 || in.left() == 0, "a stream of sequences is not as long as they are");
        return true;
    }

    int literals() {
        return literals;
    }

    int match() {
        return match;
    }

    int offset() {
        return offsets[0];
    }

    /** The lowest three numbers name recent offsets; after no literal, not the latest, but one less than that. */
    private void remember(int number) {
        int recent = number > offsets.length ? offsets.length : number - (literals == 0 ? 0 : 1);
        int offset = number > offsets.length ? number - 3 : recent < offsets.length ? offsets[recent] : offsets[0] - 1;
        System.arraycopy(offsets, 0, offsets, 1, Math.min(recent, offsets.length - 1));
        offsets[0] = offset;
    }

    /** Each symbol stands for the lengths that follow those of the last. */
    private static int lengthOf(int symbol, int[] extraBits, BackwardBits in) {
        int length = in.read(extraBits[symbol]);
        for (int lower = 0; lower < symbol; lower++) {
            length += 1 << extraBits[lower];
        }
        return length;
    }

    /** Takes pairs of a count and a number. */
    private static int[] runsOf(int... pairs) {
        return IntStream.range(0, pairs.length / 2)
                .flatMap(i -> IntStream.generate(() -> pairs[2 * i + 1]).limit(pairs[2 * i]))
                .toArray();
    }

    private static int[] upTo16(int[] first, int next) {
        return IntStream.concat(Arrays.stream(first), IntStream.rangeClosed(next, 16))
                .toArray();
    }

    /** One of the three numbers of a sequence. */
    private static final class Field {
        final FiniteStates usual;
        final int largestLog;
        FiniteStates table;
        int state;

        Field(FiniteStates usual, int largestLog) {
            this.usual = usual;
            this.largestLog = largestLog;
            this.table = usual;
        }

        void choose(int mode, ByteBuffer in) throws DataFormatException {
            table = switch (mode & 3) {
                case 0 -> usual;
                case 1 -> FiniteStates.ofOnly(in.get() & 0xff);
                case 2 -> FiniteStates.read(in, largestLog);
                default -> table;
            };
        }

        int symbol() {
            return table.symbolOf(state);
        }
    }
}
