package io.piotree.trace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.trace.model.Bound;
import io.piotree.trace.model.Column;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.TraceSink;
import io.piotree.trace.support.BadInputException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.List;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.core.io.IORuntimeException;
import org.jspecify.annotations.Nullable;

/** Reads the {@link BinaryForm}, trusting none of it. Whatever it returns can be replayed. */
final class BinaryReader implements Trace.Operations {
    private static final long MAX_COUNT = 999_999_999_999_999_999L;
    private static final int MAX_PREFIX = Keys.MAX_LENGTH - Keys.TID_BYTES;

    private final byte[] array = new byte[BinaryForm.MAX_CHUNK];
    private final Bytes<byte[]> chunk = Chronicle.wrap(array);
    private final Declarations declarations = new Declarations();
    private final TraceSink declared;
    private final DataInputStream in;
    private long chunks;
    private long place;
    private boolean ended;

    /** The stream must start with the magic. The sink is told of each index as it is met, and of nothing else. */
    BinaryReader(InputStream stream, TraceSink declared) {
        this.declared = declared;
        in = new DataInputStream(new BufferedInputStream(stream));
    }

    /** That of the last operation read. */
    long place() {
        return place;
    }

    @Override
    public @Nullable Operation next() throws IOException {
        while (!ended) {
            if (chunk.readRemaining() == 0) {
                readChunk();
            }
            int tag = (int) number(BinaryForm.END);
            if (tag == BinaryForm.INDEX) {
                readIndex();
            } else if (tag == BinaryForm.END) {
                ended = true;
                require(chunk.readRemaining() == 0 && in.read() < 0, "it goes on after its end");
            } else {
                return operation(BinaryForm.KINDS.get(tag));
            }
        }
        return null;
    }

    private void readChunk() throws IOException {
        try {
            if (chunks == 0) {
                readVersion();
            }
            int length = in.readInt();
            int checksum = in.readInt();
            require(length > 0 && length <= array.length, "a chunk has an impossible length");
            in.readFully(array, 0, length);
            require(checksum == BinaryForm.checksum(chunks++, array, length), "a checksum is wrong");
            chunk.readPositionRemaining(0, length);
        } catch (EOFException e) {
            throw new BadInputException("the binary trace ends early: the file is truncated");
        }
    }

    private void readVersion() throws IOException {
        in.skipNBytes(BinaryForm.MAGIC.length);
        int version = in.readUnsignedByte();
        if (version != BinaryForm.VERSION) {
            throw new BadInputException(
                    "the binary trace is of version " + version + ", and this program reads " + BinaryForm.VERSION);
        }
    }

    private void readIndex() throws IOException {
        String name = new String(bytes(IndexDefinition.MAX_NAME), UTF_8);
        List<Column> columns = new ArrayList<>();
        for (long left = number(IndexDefinition.MAX_COLUMNS); left > 0; left--) {
            columns.add(new Column(BinaryForm.TYPES.get((int) number(BinaryForm.TYPES.size() - 1)), flag(), flag()));
        }
        declared.declare(declarations.add(name, List.copyOf(columns)));
    }

    private Operation operation(Kind kind) {
        int index = (int) number(declarations.size() - 1);
        long at = place + number(MAX_COUNT - place);
        Operation operation;
        if (kind.isRead()) {
            Bound from = kind == Kind.SEARCH ? new Bound(bytes(MAX_PREFIX), false) : bound();
            operation =
                    new Operation.Read(kind, index, from, kind == Kind.SEARCH ? from : bound(), number(MAX_COUNT), at);
        } else {
            byte[] entry = bytes(Keys.MAX_LENGTH);
            require(entry.length > Keys.TID_BYTES, "an entry is too short");
            operation = new Operation.Write(kind, index, entry, at);
        }
        place = at;
        return operation;
    }

    private Bound bound() {
        boolean exclusive = flag();
        byte[] prefix = bytes(MAX_PREFIX);
        return prefix.length == 0 ? Bound.NONE : new Bound(prefix, exclusive);
    }

    private boolean flag() {
        return number(1) == 1;
    }

    private byte[] bytes(int most) {
        byte[] bytes = new byte[(int) number(most)];
        require(bytes.length <= chunk.readRemaining(), "a record is cut short");
        chunk.read(bytes);
        return bytes;
    }

    private long number(long most) {
        require(chunk.readRemaining() > 0, "a record is cut short");
        long number;
        try {
            number = chunk.readStopBit();
        } catch (BufferUnderflowException | IllegalStateException | IORuntimeException e) {
            number = -1;
        }
        require(number >= 0 && number <= most && chunk.readRemaining() >= 0, "a number is out of range");
        return number;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new BadInputException("the binary trace is damaged: " + otherwise);
        }
    }
}
