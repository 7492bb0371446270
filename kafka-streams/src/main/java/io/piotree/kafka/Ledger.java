package io.piotree.kafka;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.TopicPartition;

/**
 * What a store's entries amount to, as one record beside them. This class owns its layout, which is a released format:
 * see docs/kafka-streams.md.
 *
 * @param offsets the changelog offsets of the last commit
 * @param position the offsets of the input that had been applied by then
 */
record Ledger(
        ValueFormat format, Status status, Map<TopicPartition, Long> offsets, Map<TopicPartition, Long> position) {
    private static final int VERSION = 1;

    /** What the entries hold beyond the last commit. */
    enum Status {
        /** Only records of the changelog. Restoring those again changes nothing. */
        COMMITTED(0),
        /** Writes made under at-least-once, which allows their input to be processed again. */
        AHEAD(1),
        /** Writes of a transaction that may have been aborted, or whatever an interrupted discarding has left. */
        IN_DOUBT(2);

        private final int code;

        Status(int code) {
            this.code = code;
        }
    }

    Ledger {
        offsets = Map.copyOf(offsets);
        position = Map.copyOf(position);
    }

    static Ledger empty(ValueFormat format) {
        return new Ledger(format, Status.COMMITTED, Map.of(), Map.of());
    }

    Ledger with(Status newStatus) {
        return new Ledger(format, newStatus, offsets, position);
    }

    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.writeByte(format.code);
            out.writeByte(status.code);
            writeOffsets(offsets, out);
            writeOffsets(position, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static Ledger decode(byte[] bytes) throws IOException {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            int version = in.readUnsignedByte();
            if (version != VERSION) {
                throw new IOException("its ledger has format version " + version + ", and this build reads only "
                        + VERSION + ". Use a newer piotree-kafka-streams");
            }
            Ledger ledger = new Ledger(
                    readCode(in, ValueFormat.values(), format -> format.code, "value format"),
                    readCode(in, Status.values(), status -> status.code, "status"),
                    readOffsets(in),
                    readOffsets(in));
            if (in.available() > 0) {
                throw new IOException("its ledger has bytes after its end");
            }
            return ledger;
        } catch (EOFException e) {
            throw new IOException("its ledger is cut short", e);
        }
    }

    private static void writeOffsets(Map<TopicPartition, Long> offsets, DataOutputStream out) throws IOException {
        SortedMap<TopicPartition, Long> sorted =
                new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
        sorted.putAll(offsets);
        out.writeInt(sorted.size());
        for (Map.Entry<TopicPartition, Long> entry : sorted.entrySet()) {
            out.writeUTF(entry.getKey().topic());
            out.writeInt(entry.getKey().partition());
            out.writeLong(entry.getValue());
        }
    }

    private static Map<TopicPartition, Long> readOffsets(DataInputStream in) throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (long left = Integer.toUnsignedLong(in.readInt()); left > 0; left--) {
            offsets.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
        }
        return offsets;
    }

    private static <T> T readCode(DataInputStream in, T[] choices, ToIntFunction<T> codeOf, String what)
            throws IOException {
        int code = in.readUnsignedByte();
        return Arrays.stream(choices)
                .filter(choice -> codeOf.applyAsInt(choice) == code)
                .findFirst()
                .orElseThrow(() -> new IOException("its ledger has the unknown " + what + " " + code));
    }
}
