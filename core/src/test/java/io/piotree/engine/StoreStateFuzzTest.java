package io.piotree.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.GoldenStore;
import io.piotree.fuzz.FuzzTarget;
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
import io.piotree.storage.OutsideValue;
import io.piotree.storage.SpaceChange;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The store's part of a checkpoint, then of flush ends, outside values and undo images, as if their checksums held. */
class StoreStateFuzzTest extends FuzzTarget {
    private final SimulatedDisk disk =
            GoldenStore.read(DataHeader.FORMAT_VERSION).onSimulatedDisk();
    private final DiskFile file = disk.open(StoreDirectory.DATA, Disk.Access.DIRECT);
    private final DataFile data =
            new DataFile(file, DataHeader.read(file), new BufferPool(0, 512), 4, IoUnit.USUAL_BYTES, new Counters());

    StoreStateFuzzTest() throws IOException {
        super(DamagedFileException.class);
    }

    @Override
    protected List<byte[]> seeds() throws IOException {
        SpaceMap space = new SpaceMap(data);
        StoreState state = new StoreState(data, space, false);
        Journal.open(disk, new LogSizes(LogSizes.MIN, LogSizes.MIN), false, state)
                .close();
        Root root = state.catalogue().tree(1).root();
        int free = space.owned().length();
        Encoder flush = StoreState.encodeFlush(
                new Edit(Map.of(0, Optional.of(root)), Set.of(3), 1, List.of(root)),
                new SpaceChange(List.of(new Extent(free, 2)), List.of(new Extent(free, 1))));

        Encoder out = new Encoder(0).bytes(StoreState.encode(data.storeId(), state.catalogue(), space));
        out.number(1).bytes(flush.toArray());
        out.number(1).bytes(new OutsideValue(free + 2, 9000, 0).encode());
        out.number(1).number(data.positionOf(free)).bytes(new byte[5]);
        return List.of(out.toArray());
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        Decoder in = new Decoder(input, input.length, data.path(), 0);
        SpaceMap space = new SpaceMap(data);
        StoreState state = new StoreState(data, space, false);
        state.restore(in.nested(in.bytes()));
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
        StoreState.encode(data.storeId(), state.catalogue(), space);
    }

    @Test
    void anUndoImageOutsideTheTreesBlocksIsDamageAndNoImageIsWritten() throws IOException {
        byte[] before = disk.contents(StoreDirectory.DATA);
        StoreState state = new StoreState(data, new SpaceMap(data), false);
        for (long position : new long[] {0, before.length - 512, before.length, 1L << 44, Long.MAX_VALUE - 511}) {
            List<UndoImage> images =
                    new ArrayList<>(Collections.nCopies(10, new UndoImage(data.blockSize(), new byte[513])));
            images.add(new UndoImage(position, new byte[513]));
            assertThatThrownBy(() -> state.writeBack(images)).isInstanceOf(DamagedFileException.class);
        }
        assertThat(disk.contents(StoreDirectory.DATA)).isEqualTo(before);
    }
}
