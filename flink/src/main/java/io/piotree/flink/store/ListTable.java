package io.piotree.flink.store;

import static java.util.Objects.requireNonNull;

import io.piotree.PioTree;
import io.piotree.TreeView;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lists that grow by merges. A flush rewrites each value that it brings operands to, so a long list's older bytes are
 * moved out of its way, into <i>parts</i>.
 *
 * <pre>
 * key:           '+' and u32 count of parts, if it has any; then the latest bytes
 * key, u32 i:    part i
 * </pre>
 *
 * No key of a state starts with another, so a list's parts come straight after it.
 */
public final class ListTable extends Table {
    static final int PART_BYTES = 8 << 10;

    /** What is written at once is cut to this, so a list may be longer than a value of the store's. */
    private static final int LONGEST_WRITE = 1 << 20;

    private static final byte HAS_PARTS = '+';
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    private final SplittableRandom random = new SplittableRandom(0);

    /** Until some list has, none needs reading to be replaced. */
    private boolean hasParts;

    ListTable(int number, PioTree tree, Journal journal) {
        super(number, Layout.LIST, tree, journal);
    }

    public void append(byte[] key, byte[] elements) {
        for (byte[] some : piecesOf(elements)) {
            tree.merge(key, some);
            record(Write.Kind.APPEND, key, some);
            // A merge does not tell the list's length. So it is read by chance: once for each part's worth that is
            // appended.
            if (random.nextInt(PART_BYTES) < some.length) {
                moveToPartIfLong(key);
            }
        }
        written(key.length + elements.length);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        int before = partsAt(key);
        removeParts(key, cut(key, value, this::store), before);
        written(key.length + value.length);
    }

    @Override
    public void delete(byte[] key) {
        removeParts(key, 0, partsAt(key));
        super.delete(key);
    }

    @Override
    public byte[] whole(TreeView view, byte[] key, byte[] stored) {
        int count = partsOf(stored);
        if (count == 0) {
            return stored;
        }
        List<byte @Nullable []> parts = view.getAll(
                IntStream.range(0, count).mapToObj(i -> keyOfPart(key, i)).toList());
        long length = (long) stored.length - HEADER_BYTES;
        for (byte[] part : parts) {
            length += requireNonNull(part, "a list has lost a part").length;
        }
        if (length > Integer.MAX_VALUE - Long.BYTES) {
            throw new IllegalStateException("a list of " + length + " bytes is over the limit of 2 GiB");
        }
        ByteBuffer whole = ByteBuffer.allocate((int) length);
        parts.forEach(whole::put);
        return whole.put(stored, HEADER_BYTES, stored.length - HEADER_BYTES).array();
    }

    @Override
    int partsOf(byte[] stored) {
        return stored[0] == HAS_PARTS ? ByteBuffer.wrap(stored).getInt(1) : 0;
    }

    @Override
    void loaded(byte[] stored) {
        hasParts |= stored[0] == HAS_PARTS;
    }

    @Override
    int cut(byte[] key, byte[] whole, BiConsumer<byte[], byte[]> entries) {
        List<byte[]> parts = piecesOf(whole);
        if (parts.size() == 1) {
            return super.cut(key, whole, entries);
        }
        hasParts = true;
        entries.accept(key, headerOf(parts.size()));
        for (int i = 0; i < parts.size(); i++) {
            entries.accept(keyOfPart(key, i), parts.get(i));
        }
        return parts.size();
    }

    private void moveToPartIfLong(byte[] key) {
        byte[] stored = requireNonNull(tree.get(key));
        if (stored.length >= PART_BYTES) {
            int count = partsOf(stored);
            hasParts = true;
            store(keyOfPart(key, count), count == 0 ? stored : Arrays.copyOfRange(stored, HEADER_BYTES, stored.length));
            store(key, headerOf(count + 1));
        }
    }

    private int partsAt(byte[] key) {
        byte[] stored = hasParts ? tree.get(key) : null;
        return stored == null ? 0 : partsOf(stored);
    }

    private void removeParts(byte[] key, int from, int to) {
        for (int i = from; i < to; i++) {
            remove(keyOfPart(key, i));
        }
    }

    private static byte[] keyOfPart(byte[] key, int index) {
        return ByteBuffer.allocate(key.length + Integer.BYTES)
                .put(key)
                .putInt(index)
                .array();
    }

    private static byte[] headerOf(int parts) {
        return ByteBuffer.allocate(HEADER_BYTES).put(HAS_PARTS).putInt(parts).array();
    }

    private static List<byte[]> piecesOf(byte[] bytes) {
        if (bytes.length <= LONGEST_WRITE) {
            return List.of(bytes);
        }
        return IntStream.rangeClosed(0, (bytes.length - 1) / LONGEST_WRITE)
                .map(i -> i * LONGEST_WRITE)
                .mapToObj(from -> Arrays.copyOfRange(bytes, from, from + Math.min(LONGEST_WRITE, bytes.length - from)))
                .toList();
    }
}
