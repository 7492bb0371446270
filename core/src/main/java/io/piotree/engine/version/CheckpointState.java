package io.piotree.engine.version;

import io.piotree.entry.Time;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.Recoverable;
import io.piotree.recovery.UndoImage;
import io.piotree.storage.DataFile;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.SpaceMap;
import io.piotree.storage.WriteStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The store's part of a checkpoint, and the state that recovery rebuilds from that and the flushes since. */
public final class CheckpointState implements Recoverable {
    private final DataFile data;
    private final SpaceMap space;
    private final boolean readOnly;
    private Catalogue catalogue = Catalogue.EMPTY;

    public CheckpointState(DataFile data, SpaceMap space, boolean readOnly) {
        this.data = data;
        this.space = space;
        this.readOnly = readOnly;
    }

    /** {@code bitmap} is empty but in format 1, which keeps the map of space here. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    public record Saved(long storeId, Catalogue catalogue, byte[] bitmap) {
        /** As {@link #decode}, but only of this file's store. */
        public static Saved decodeFor(Decoder in, DataFile data) throws DamagedFileException {
            Saved saved = decode(in, data);
            if (saved.storeId() != data.storeId()) {
                throw in.damage("it belongs to another store than " + data.path());
            }
            return saved;
        }

        public byte[] bitmapOr(byte[] slots) {
            return bitmap.length > 0 ? bitmap : slots;
        }

        public static Saved decode(Decoder in, DataFile data) throws DamagedFileException {
            long storeId = in.number();
            Catalogue trees = Catalogue.decode(in, data);
            byte[] bitmap = in.bytes();
            Edit rest = Edit.NONE.with(Edit.decodeLosses(in), Map.of(), TreeRules.decode(in), FeedState.decode(in));
            Time.Stored time = in.hasMore() ? new Time.Stored(in.number(), in.number(1) == 1) : Time.Stored.NEW;
            return new Saved(
                    storeId, trees.after(rest.checkedAgainst(trees, in)).at(time), bitmap);
        }
    }

    public static byte[] encode(long storeId, Catalogue catalogue) {
        Encoder out = new Encoder(1024).number(storeId);
        catalogue.encode(out);
        Edit.encodeLosses(catalogue.losses(), out.bytes(new byte[0]));
        TreeRules.encode(catalogue.rules(), out);
        FeedState.encode(catalogue.feed(), out);
        out.number(catalogue.time().millis()).number(catalogue.time().ownClock() ? 1 : 0);
        return out.toArray();
    }

    public Catalogue catalogue() {
        return catalogue;
    }

    @Override
    public void restore(Decoder in, byte[] bitmap) throws IOException {
        Saved saved = Saved.decodeFor(in, data);
        catalogue = saved.catalogue();
        space.restore(saved.bitmapOr(bitmap));
    }

    @Override
    public void applyFlush(Decoder in) throws IOException {
        FlushEnd flush = FlushEnd.decode(in, catalogue, data);
        catalogue = catalogue.after(flush.edit());
        space.replay(flush.change(), in);
    }

    @Override
    public void beforeWriting() throws IOException {
        data.upgrade(space);
    }

    @Override
    public void reserveValue(byte[] reference, Decoder source) throws IOException {
        space.claim(OutsideValue.decode(reference, data).extent(data), source);
    }

    @Override
    public void writeBack(List<UndoImage> images) throws IOException {
        if (readOnly) {
            data.setAtRisk(images);
            return;
        }
        for (UndoImage image : images) {
            checkPlace(image);
        }
        WriteStream writes = new WriteStream(data);
        for (UndoImage image : images) {
            writes.write(image.position(), image.bytes());
        }
        writes.finish();
        data.sync();
    }

    private void checkPlace(UndoImage image) throws IOException {
        long position = image.position();
        if (position < data.blockSize() || position > space.fileBytes() - image.bytes().length) {
            throw new DamagedFileException(data.path(), position, "a log has an undo image for here, where no leaf is");
        }
        if (data.tearUnit() > data.blockSize() || position % data.tearUnit() != 0) {
            throw new IOException(data.path() + " was cut off in a flush, and has since moved to a device with a "
                    + "larger tear unit. Open it once on a device like the one it was on");
        }
    }
}
