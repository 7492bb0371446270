package io.piotree.engine.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.Traits;
import io.piotree.engine.version.Catalogue;
import io.piotree.entry.Bounds;
import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.fuzz.FuzzTarget;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Tuning;
import io.piotree.tree.node.Shape;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A piece, a manifest's body, its summary or a frame, as if its checksum held. The first byte says which. */
class GenerationFuzzTest extends FuzzTarget {
    private static final byte PIECE = 0;
    private static final byte BODY = 1;
    private static final byte SUMMARY = 2;
    private static final byte FRAME = 3;

    private static final ManifestName NAME = new ManifestName(7, 9);
    private static final Summary SOUND =
            new Summary(NAME, 5, 6, new byte[3], new TreeMap<>(Map.of(4L, new Pack(99, 50))));
    private static final Bounds RANGE = new Bounds(new byte[] {1}, new byte[] {9}, false);

    private interface Writing<T> {
        void to(T out) throws IOException;
    }

    GenerationFuzzTest() {
        super(DamagedFileException.class);
    }

    @Override
    protected List<byte[]> seeds() throws IOException {
        byte[] summary = file(SOUND::appendTo);
        byte[] frame = file(file -> {
            FrameWriter out = new FrameWriter(file, NAME.id(), Encryption.NONE, true);
            out.bytes("abcdefg".repeat(20).getBytes(UTF_8)).endFrame();
        });
        return List.of(
                piece(
                        Operation.put(0, new byte[] {1, 2}, new byte[9]),
                        Operation.delete(0, new byte[] {1, 3}),
                        Tag.put(0, new byte[] {5}, new byte[2], 77)),
                body(7, new Piece(4, 10, 20, 30), "a", "b"),
                input(SUMMARY, Arrays.copyOf(summary, summary.length - 8)),
                input(FRAME, Arrays.copyOfRange(frame, 8, frame.length)));
    }

    @Override
    protected Map<String, byte[]> forbidden() throws IOException {
        Piece sound = new Piece(4, 10, 20, 30);
        return Map.of(
                "a key is out of order",
                        piece(Operation.delete(0, new byte[] {2}), Operation.delete(0, new byte[] {2})),
                "out of its range", piece(Operation.delete(0, new byte[] {9})),
                "no known kind", piece(Operands.merge(0, new byte[] {2}, new byte[1], 0, 0)),
                "a length runs past the end", new byte[] {PIECE, 0, 4, 2, -1, -1, -1, 0x7f},
                "another generation's", body(8, sound, "a"),
                "the trees are out of order", body(7, sound, "a", "a"),
                "a piece lies outside", body(7, new Piece(5, 10, 20, 30), "a"),
                "outside the generation's packs", body(7, new Piece(4, 80, 20, 30), "a"),
                "under another name", new byte[] {SUMMARY, 7, 8});
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        byte[] bytes = input.length == 0 ? input : Arrays.copyOfRange(input, 1, input.length);
        switch (input.length == 0 ? PIECE : input[0] & 3) {
            case PIECE -> decodePiece(bytes);
            case BODY -> decodeBody(bytes);
            case SUMMARY -> decodeSummary(bytes);
            default -> decodeFrame(bytes);
        }
    }

    private static void decodePiece(byte[] bytes) throws IOException {
        PieceEntries entries = new PieceEntries(streamOf(bytes), RANGE);
        byte[] last = Keys.LEAST;
        for (Entry entry = entries.next(); entry != null; last = entry.key(), entry = entries.next()) {
            assertThat(entry.compareKey(last)).isPositive();
            assertThat(RANGE.contains(entry) && !entry.isOutside()).isTrue();
            assertThat(entry.holds()).isNotEqualTo(Tag.Holds.OPERANDS);
        }
    }

    private static void decodeBody(byte[] bytes) throws IOException {
        ManifestBody body = new ManifestBody(streamOf(bytes), SOUND);
        assertThat(body.traits().shape().segmentSize()).isPositive();
        while (body.nextTree() != null) {
            byte[] low = Keys.LEAST;
            for (Range range = body.nextRange(); range != null; range = body.nextRange()) {
                assertThat(range.keys().low()).isEqualTo(low);
                assertThat(range.pieces()).allMatch(piece -> piece.pack() == 4 && piece.offset() < 99);
                low = range.keys().high();
            }
            assertThat(low).isNull();
        }
        assertThat(body.finish().millis()).isLessThan(Tag.NEVER);
    }

    private static void decodeSummary(byte[] bytes) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        disk.replace(NAME.file(), file(file -> {
            Summary.appendHeader(file);
            file.append(bytes);
            file.append(lengthAndChecksum(bytes));
        }));
        assertThat(Summary.read(disk, NAME).bodyEnd()).isEqualTo(Summary.BODY);
    }

    private static void decodeFrame(byte[] bytes) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        disk.replace("frame", file(file -> {
            file.append(lengthAndChecksum(bytes));
            file.append(bytes);
        }));
        try (InputFile file = new InputFile(disk, "frame")) {
            assertThat(Frame.read(file, NAME.id(), Encryption.NONE, 0, file.length())
                            .bytes())
                    .hasSizeBetween(1, Frame.LONGEST);
        }
    }

    private static byte[] lengthAndChecksum(byte[] bytes) {
        byte[] both = new byte[8];
        Bytes.putInt(both, 0, bytes.length);
        Bytes.putInt(both, 4, Bytes.checksum(bytes, 0, bytes.length));
        return both;
    }

    /** In frames of five bytes, so that every field crosses one's end. */
    private static FrameReader streamOf(byte[] bytes) {
        FrameReader.Frames frames = offset -> {
            int end = Math.min((int) offset + 5, bytes.length);
            return new Frame(Arrays.copyOfRange(bytes, (int) offset, end), end);
        };
        return new FrameReader(frames, Path.of("stream"), 0, bytes.length);
    }

    private static byte[] piece(Operation... operations) throws IOException {
        return stream(PIECE, out -> {
            byte[] last = Keys.LEAST;
            for (Operation operation : operations) {
                last = PieceEntries.write(out, last, Entry.of(operation));
            }
        });
    }

    private static byte[] body(long number, Piece piece, String... trees) throws IOException {
        return stream(BODY, out -> {
            ManifestBody.writeStart(out, number, new Traits(Shape.USUAL, new Tuning(4096, 4096, 3, 4, 5), 6, 7));
            for (String name : trees) {
                ManifestBody.writeTree(
                        out,
                        Catalogue.EMPTY
                                .after(Catalogue.EMPTY.making(name))
                                .trees()
                                .get(0));
                new Range(RANGE, new byte[2], List.of(piece, piece)).encode(out);
                new Range(Bounds.from(RANGE.high()), Keys.LEAST, List.of()).encode(out);
            }
            ManifestBody.writeEnd(out, new Time.Stored(8, true));
        });
    }

    private static byte[] stream(byte what, Writing<FrameWriter> writing) throws IOException {
        byte[] frame = file(file -> {
            FrameWriter out = new FrameWriter(file, 0, Encryption.NONE, false);
            writing.to(out);
            out.endFrame();
        });
        return input(what, Arrays.copyOfRange(frame, 8, frame.length - 9));
    }

    private static byte[] file(Writing<OutputFile> writing) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        try (OutputFile file = new OutputFile(disk, "file")) {
            writing.to(file);
            file.finish();
        }
        return disk.contents("file");
    }

    private static byte[] input(byte what, byte[] bytes) {
        return ByteBuffer.allocate(1 + bytes.length).put(what).put(bytes).array();
    }
}
