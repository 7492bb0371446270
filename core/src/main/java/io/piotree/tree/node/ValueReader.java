package io.piotree.tree.node;

import io.piotree.entry.Entry;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.DataReader;
import io.piotree.storage.OutsideValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets outside values from the data file, and the shorter ones from the cache too. Safe across threads. */
public record ValueReader(DataReader reader, NodeCache cache) {
    /** A longer one is read at nearly the device's full speed, and would displace many segments. */
    private static final int LONGEST_CACHED = 64 << 10;

    public OutsideValue of(Entry entry) throws IOException {
        return OutsideValue.decode(entry.value(), reader.data());
    }

    /** The payload of a put, wherever that lies. */
    public byte[] valueOf(Entry put) throws IOException {
        return put.isOutside() ? readAll(List.of(of(put)), true).get(0) : put.payload();
    }

    /** Its length. */
    public int lengthOf(Entry put) throws IOException {
        return put.kind() == Kind.PUT_OUTSIDE ? of(put).length() : put.payloadLength();
    }

    /** Reads those that are not cached in shared batches, and offers them to the cache if they are to be kept. */
    public List<byte[]> readAll(List<OutsideValue> values, boolean keep) throws IOException {
        List<byte @Nullable []> cached = new ArrayList<>();
        List<OutsideValue> missing = new ArrayList<>();
        for (OutsideValue value : values) {
            byte[] bytes = value.length() <= LONGEST_CACHED ? cache.get(refOf(value)) : null;
            cached.add(bytes);
            if (bytes == null) {
                missing.add(value);
            }
        }
        Iterator<byte[]> read = OutsideValue.readAll(missing, reader).iterator();
        List<byte[]> all = new ArrayList<>();
        for (OutsideValue value : values) {
            byte[] hit = cached.get(all.size());
            byte[] bytes = hit != null ? hit : read.next();
            if (hit == null && keep && bytes.length <= LONGEST_CACHED) {
                cache.missed(refOf(value));
                cache.admit(refOf(value), bytes);
            }
            all.add(bytes);
        }
        return all;
    }

    static SegmentRef refOf(OutsideValue value) {
        return new SegmentRef(value.block(), SegmentRef.VALUE, 0, value.storedLength(), value.checksum());
    }
}
