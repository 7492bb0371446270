package io.piotree.trace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.trace.model.Bound;
import io.piotree.trace.model.Column;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.TraceSink;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import net.openhft.chronicle.bytes.Bytes;

/** Writes the {@link BinaryForm}. */
final class BinaryWriter implements TraceSink {
    /** Two keys and a few numbers, with room to spare. */
    private static final int MAX_RECORD = 2 * Keys.MAX_LENGTH + 64;

    private final byte[] array = new byte[BinaryForm.MAX_CHUNK];
    private final Bytes<byte[]> chunk = Chronicle.wrap(array);
    private final DataOutputStream out;
    private final boolean keepPlaces;
    private long chunks;
    private long place;

    /** Unless it keeps their places, as a copy of some text must, it numbers the operations. */
    BinaryWriter(OutputStream out, boolean keepPlaces) throws IOException {
        this.out = new DataOutputStream(new BufferedOutputStream(out));
        this.keepPlaces = keepPlaces;
        this.out.write(BinaryForm.MAGIC);
        this.out.write(BinaryForm.VERSION);
    }

    @Override
    public void declare(IndexDefinition index) throws IOException {
        begin(BinaryForm.INDEX);
        bytes(index.name().getBytes(UTF_8));
        chunk.writeStopBit(index.columns().size());
        for (Column column : index.columns()) {
            chunk.writeStopBit(BinaryForm.TYPES.indexOf(column.type()));
            flag(column.descending());
            flag(column.nullsFirst());
        }
    }

    @Override
    public void add(Operation operation) throws IOException {
        begin(BinaryForm.KINDS.indexOf(operation.kind()));
        chunk.writeStopBit(operation.index());
        chunk.writeStopBit(keepPlaces ? operation.place() - place : 1);
        place = operation.place();
        if (operation instanceof Operation.Write write) {
            bytes(write.entry());
        } else if (operation instanceof Operation.Read read) {
            if (read.kind() == Kind.SEARCH) {
                bytes(read.from().prefix());
            } else {
                bound(read.from());
                bound(read.to());
            }
            chunk.writeStopBit(read.rows());
        }
    }

    void finish() throws IOException {
        begin(BinaryForm.END);
        spill();
        out.flush();
    }

    private void begin(int tag) throws IOException {
        if (chunk.writePosition() + MAX_RECORD > array.length) {
            spill();
        }
        chunk.writeStopBit(tag);
    }

    private void bound(Bound bound) {
        flag(bound.exclusive());
        bytes(bound.prefix());
    }

    private void flag(boolean set) {
        chunk.writeStopBit(set ? 1 : 0);
    }

    private void bytes(byte[] bytes) {
        chunk.writeStopBit(bytes.length);
        chunk.write(bytes);
    }

    private void spill() throws IOException {
        int length = (int) chunk.writePosition();
        out.writeInt(length);
        out.writeInt(BinaryForm.checksum(chunks++, array, length));
        out.write(array, 0, length);
        chunk.clear();
    }
}
