package io.piotree.recovery;

import io.piotree.io.DamagedFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The paper's flush start record: the flush takes every operation in these ranges that was logged before this LSN. */
public record FlushStart(long lsn, List<FlushRange> ranges) {
    /** For a change to the trees that takes nothing from the OPQ. */
    public static final FlushStart NOTHING = new FlushStart(0, List.of());

    Encoder encode() {
        Encoder out = new Encoder(64).number(lsn).number(ranges.size());
        for (FlushRange range : ranges) {
            byte[] high = range.high();
            // No range ends at the empty key, so that stands for no end.
            out.number(range.tree()).bytes(range.low()).bytes(high == null ? new byte[0] : high);
        }
        return out;
    }

    static FlushStart decode(Decoder in) throws DamagedFileException {
        long lsn = in.number();
        List<FlushRange> ranges = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            int tree = in.number(Integer.MAX_VALUE);
            byte[] low = in.bytes();
            byte[] high = in.bytes();
            if (high.length > 0 && Arrays.compareUnsigned(low, high) >= 0) {
                throw in.damage("a flush's range is backwards");
            }
            ranges.add(new FlushRange(tree, low, high.length == 0 ? null : high));
        }
        return new FlushStart(lsn, ranges);
    }
}
