package io.piotree.kafka.state;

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
 * @param time the latest of any version by then, for a store of those
 */
public record Ledger(
        Layout layout,
        Status status,
        Map<TopicPartition, Long> offsets,
        Map<TopicPartition, Long> position,
        long time) {
    public static final long NO_TIME = -1;

    private static final int KEYS_VERSION = 1;
    private static final int TIMED_VERSION = 2;

    /** What the entries hold beyond the last commit. */
    public enum Status {
        /** Only records of the changelog. Restoring those again changes nothing. */
        COMMITTED(0),
        /** Writes made under at-least-once, which allows their input to be processed again. */
        AHEAD(1),
        /** Writes of a transaction that may have been aborted, or whatever an interrupted discarding has left. */
        IN_DOUBT(2),

        /** As {@link #COMMITTED}, under a release of Kafka that keeps the offsets in its {@link CheckpointFile}. */
        CHECKPOINTED(3);

        private final int code;

        Status(int code) {
            this.code = code;
        }
    }

    public Ledger {
        offsets = Map.copyOf(offsets);
        position = Map.copyOf(position);
    }

    public static Ledger empty(Layout layout) {
        return new Ledger(layout, Status.COMMITTED, Map.of(), Map.of(), NO_TIME);
    }

    public Ledger with(Status newStatus) {
        return new Ledger(layout, newStatus, offsets, position, time);
    }

    Ledger at(Map<TopicPartition, Long> newOffsets) {
        return new Ledger(layout, status, newOffsets, position, time);
    }

    public byte[] encode() {
        boolean timed = layout.kind() != Layout.Kind.KEY_VALUE;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(timed ? TIMED_VERSION : KEYS_VERSION);
            out.writeByte(layout.format().code);
            out.writeByte(status.code);
            writeOffsets(offsets, out);
            writeOffsets(position, out);
            if (timed) {
                out.writeByte(layout.kind().code);
                out.writeLong(layout.segmentMillis());
                out.writeBoolean(layout.indexed());
                out.writeLong(time);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static Ledger decode(byte[] bytes) throws IOException {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            int version = in.readUnsignedByte();
            if (version != KEYS_VERSION && version != TIMED_VERSION) {
                throw new IOException("its ledger has format version " + version + ", and this build reads only up to "
                        + TIMED_VERSION + ". Use a newer piotree-kafka-streams");
            }
            ValueFormat format = readCode(in, ValueFormat.values(), each -> each.code, "value format");
            Status status = readCode(in, Status.values(), each -> each.code, "status");
            Map<TopicPartition, Long> offsets = readOffsets(in);
            Map<TopicPartition, Long> position = readOffsets(in);
            Ledger ledger = version == KEYS_VERSION
                    ? new Ledger(Layout.ofKeys(format), status, offsets, position, NO_TIME)
                    : new Ledger(readLayout(in, format), status, offsets, position, in.readLong());
            if (in.available() > 0) {
                throw new IOException("its ledger has bytes after its end");
            }
            return ledger;
        } catch (EOFException e) {
            throw new IOException("its ledger is cut short", e);
        }
    }

    private static Layout readLayout(DataInputStream in, ValueFormat format) throws IOException {
        Layout layout = new Layout(
                readCode(in, Layout.Kind.values(), each -> each.code, "kind"), format, in.readLong(), in.readBoolean());
        if (layout.segmentMillis() <= 0) {
            throw new IOException("its ledger has segments of " + layout.segmentMillis() + " ms");
        }
        return layout;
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
