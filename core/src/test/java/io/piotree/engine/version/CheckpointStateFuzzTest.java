package io.piotree.engine.version;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.GoldenStore;
import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.StoreDirectory;
import io.piotree.entry.Bounds;
import io.piotree.fuzz.FuzzTarget;
import io.piotree.io.AlignedBuffer;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogSizes;
import io.piotree.recovery.UndoImage;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.Extent;
import io.piotree.storage.IoUnit;
import io.piotree.storage.LoggedValues;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.SpaceChange;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** The store's part of a checkpoint, then of flush ends, outside values and undo images, as if their checksums held. */
class CheckpointStateFuzzTest extends FuzzTarget {
    private final SimulatedDisk disk =
            GoldenStore.read(DataHeader.FORMAT_VERSION).onSimulatedDisk();
    private final DiskFile file = disk.open(StoreDirectory.DATA, Disk.Access.DIRECT);
    private final DataFile data = new DataFile(
            file,
            DataHeader.read(file),
            Encryption.NONE,
            new BufferPool(0, 512),
            4,
            IoUnit.USUAL_BYTES,
            new Counters());

    private final SpaceMap goldenSpace = new SpaceMap(data);
    private final Catalogue golden;
    private final int free;
    private final byte[] header;

    CheckpointStateFuzzTest() throws IOException {
        super(DamagedFileException.class);
        CheckpointState state = new CheckpointState(data, goldenSpace, false);
        Journal.open(
                        disk,
                        Encryption.NONE,
                        new LogSizes(LogSizes.MIN, LogSizes.MIN),
                        false,
                        new LoggedValues(data),
                        state)
                .close();
        golden = state.catalogue();
        free = goldenSpace.owned().length();
        header = header();
    }

    @Override
    protected List<byte[]> seeds() {
        Root root = golden.tree(golden.find("numbers")).root();
        return List.of(input(
                new Edit(
                                Map.of(0, Optional.of(root)),
                                Set.of(3),
                                1,
                                List.of(root),
                                Map.of(1, List.of(new Loss(Bounds.ALL, new byte[3], 4096))))
                        .and(Edit.ofRules(1, new TreeRules(9, Merging.APPEND, 1, new AtomicReference<>())))
                        .and(Edit.ofFeed(golden.feed().plus(7).marking(5))),
                new SpaceChange(List.of(new Extent(free, 2)), List.of(new Extent(free, 1))),
                free + 2,
                free));
    }

    @Override
    protected Map<String, byte[]> forbidden() {
        Edit noEdit = Edit.ofRoots(Map.of());
        SpaceChange noChange = new SpaceChange(List.of(), List.of());
        Extent once = new Extent(free, 1);
        return Map.of(
                "changes tree 99, which does not exist",
                input(Edit.ofRoot(99, null), noChange, free, free),
                "takes block 0, which is already in use",
                input(noEdit, new SpaceChange(List.of(new Extent(0, 1)), List.of()), free, free),
                "which is not in use",
                input(noEdit, new SpaceChange(List.of(), List.of(new Extent(free, 1))), free, free),
                "it frees block",
                input(noEdit, new SpaceChange(List.of(once), List.of(once, once)), free, free),
                "an impossible value",
                input(noEdit, noChange, 0, free),
                "the file ends before block",
                input(noEdit, noChange, 1 << 20, free),
                "where no leaf is",
                input(noEdit, noChange, free, 0));
    }

    private byte[] input(Edit edit, SpaceChange change, int valueBlock, int imageBlock) {
        Encoder out = new Encoder(0).bytes(CheckpointState.encode(data.storeId(), golden));
        out.bytes(goldenSpace.owned().toByteArray());
        out.number(1).bytes(new FlushEnd(edit, change).encode().toArray());
        out.number(1).bytes(new OutsideValue(valueBlock, 9000, 0, 9000).encode());
        out.number(1).number(data.positionOf(imageBlock)).bytes(new byte[5]);
        return out.toArray();
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        Decoder in = new Decoder(input, input.length, data.path(), 0);
        SpaceMap space = new SpaceMap(data);
        CheckpointState state = new CheckpointState(data, space, false);
        state.restore(in.nested(in.bytes()), in.bytes());
        for (int left = in.count(); left > 0; left--) {
            state.applyFlush(in.nested(in.bytes()));
        }
        for (int left = in.count(); left > 0; left--) {
            state.reserveValue(in.bytes(), in);
        }
        for (int left = in.count(); left > 0; left--) {
            // One off a tear unit is refused, with advice, as coming from another device.
            state.writeBack(List.of(new UndoImage(in.number() & -data.tearUnit(), in.bytes())));
        }

        assertThat(header()).isEqualTo(header);
        assertThat(space.heldBytes())
                .as("no block is taken or freed twice")
                .isEqualTo(data.positionOf(space.held().cardinality()));
        assertThat(state.catalogue().trees().stream().map(TreeState::id).toList())
                .isSorted()
                .doesNotHaveDuplicates();
        byte[] checkpoint = CheckpointState.encode(data.storeId(), state.catalogue());
        assertThatCode(() -> {
                    SpaceMap nextSpace = new SpaceMap(data);
                    CheckpointState next = new CheckpointState(data, nextSpace, false);
                    next.restore(in.nested(checkpoint), space.owned().toByteArray());
                    assertThat(CheckpointState.encode(data.storeId(), next.catalogue()))
                            .isEqualTo(checkpoint);
                })
                .as("the next checkpoint reads back")
                .doesNotThrowAnyException();
    }

    private byte[] header() throws IOException {
        AlignedBuffer block = new AlignedBuffer(data.blockSize());
        file.readUpTo(0, block, 0, data.blockSize());
        byte[] bytes = new byte[data.blockSize()];
        block.get(0, bytes);
        return bytes;
    }

    @Test
    void anUndoImageOutsideTheTreesBlocksIsDamageAndNoImageIsWritten() throws IOException {
        byte[] before = disk.contents(StoreDirectory.DATA);
        CheckpointState state = new CheckpointState(data, new SpaceMap(data), false);
        for (long position : new long[] {0, before.length - 512, before.length, 1L << 44, Long.MAX_VALUE - 511}) {
            List<UndoImage> images =
                    new ArrayList<>(Collections.nCopies(10, new UndoImage(data.blockSize(), new byte[513])));
            images.add(new UndoImage(position, new byte[513]));
            assertThatThrownBy(() -> state.writeBack(images)).isInstanceOf(DamagedFileException.class);
        }
        assertThat(disk.contents(StoreDirectory.DATA)).isEqualTo(before);
    }
}
