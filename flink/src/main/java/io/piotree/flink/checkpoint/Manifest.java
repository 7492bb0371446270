package io.piotree.flink.checkpoint;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.util.NonClosingOutputStreamDecorator;
import org.xerial.snappy.SnappyFramedInputStream;
import org.xerial.snappy.SnappyFramedOutputStream;

/**
 * A checkpoint's own file: its serializers, and its chain. The magic comes first, so that no other backend takes it for
 * one of its own.
 *
 * <pre>
 * piotreeF, u32 version; and in Snappy's frames:
 * Flink's description of the key and the states, in the order of their tables' numbers
 * u64 number, u64 credit
 * u32 slices; each:  u32 length, the key that it starts at, a piece
 * u32 deltas; each:  a piece
 * a piece:  its name as by writeUTF, u64 number,  u64 weight
 * </pre>
 */
record Manifest<K>(KeyedBackendSerializationProxy<K> serializers, Chain chain) {
    private static final long MAGIC = 0x70696f7472656546L;
    private static final int VERSION = 1;

    void write(OutputStream stream) throws IOException {
        stream.write(ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(MAGIC)
                .putInt(VERSION)
                .array());
        try (DataOutputViewStreamWrapper out = new DataOutputViewStreamWrapper(
                new SnappyFramedOutputStream(new NonClosingOutputStreamDecorator(stream)))) {
            serializers.write(out);
            out.writeLong(chain.number());
            out.writeLong(chain.credit());
            out.writeInt(chain.slices().size());
            for (Chain.Slice slice : chain.slices()) {
                out.writeInt(slice.from().length);
                out.write(slice.from());
                write(slice.piece(), out);
            }
            out.writeInt(chain.deltas().size());
            for (Piece delta : chain.deltas()) {
                write(delta, out);
            }
        }
    }

    static <K> Manifest<K> read(
            IncrementalRemoteKeyedStateHandle checkpoint, ClassLoader userCode, CloseableRegistry cancellation)
            throws IOException {
        try (DataInputStream header =
                new DataInputStream(Piece.open(checkpoint.getMetaDataStateHandle(), cancellation))) {
            if (header.readLong() != MAGIC) {
                throw ofAnotherBackend();
            }
            int version = header.readInt();
            if (version != VERSION) {
                throw new IOException("This checkpoint is of format " + version
                        + ", which a later piotree wrote. This one reads format " + VERSION + ".");
            }
            Map<String, StreamStateHandle> files = Stream.concat(
                            checkpoint.getSharedState().stream(), checkpoint.getPrivateState().stream())
                    .collect(Collectors.toMap(
                            IncrementalKeyedStateHandle.HandleAndLocalPath::getLocalPath,
                            IncrementalKeyedStateHandle.HandleAndLocalPath::getHandle));
            try (DataInputViewStreamWrapper in =
                    new DataInputViewStreamWrapper(new SnappyFramedInputStream(header, true))) {
                KeyedBackendSerializationProxy<K> serializers = new KeyedBackendSerializationProxy<>(userCode);
                serializers.read(in);
                return new Manifest<>(serializers, readChain(in, files));
            } catch (IOException e) {
                throw new IOException(
                        "Cannot read the checkpoint's file " + checkpoint.getMetaDataStateHandle() + ": " + e, e);
            }
        }
    }

    static IOException ofAnotherBackend() {
        return new IOException(
                "This is a checkpoint or a native savepoint of another state backend. To switch to piotree, take"
                        + " a canonical savepoint and restore that.");
    }

    private static Chain readChain(DataInputStream in, Map<String, StreamStateHandle> files) throws IOException {
        Chain chain = new Chain(in.readLong(), in.readLong(), new ArrayList<>(), new ArrayList<>());
        for (int i = in.readInt(); i > 0; i--) {
            chain.slices().add(new Chain.Slice(in.readNBytes(in.readInt()), readPiece(in, files)));
        }
        for (int i = in.readInt(); i > 0; i--) {
            chain.deltas().add(readPiece(in, files));
        }
        return chain;
    }

    private static void write(Piece piece, DataOutput out) throws IOException {
        out.writeUTF(piece.name());
        out.writeLong(piece.number());

        out.writeLong(piece.weight());
    }

    private static Piece readPiece(DataInput in, Map<String, StreamStateHandle> files) throws IOException {
        String name = in.readUTF();
        StreamStateHandle handle = files.get(name);
        if (handle == null) {
            throw new IOException("The checkpoint lacks its file " + name + ".");
        }
        return new Piece(name, in.readLong(), in.readLong(), handle);
    }
}
