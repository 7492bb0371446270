package io.piotree.engine.version;

import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.storage.DataFile;
import io.piotree.storage.SpaceChange;

/** The body of a flush end record: what the flush does to the trees, and to their space. */
public record FlushEnd(Edit edit, SpaceChange change) {
    public Encoder encode() {
        Encoder out = new Encoder(1024);
        edit.encode(out);
        change.encode(out);
        Edit.encodeLosses(edit.losses(), out);
        edit.encodeMade(out);
        TreeRules.encode(edit.rules(), out);
        FeedState.encode(edit.feed(), out);
        return out;
    }

    public static FlushEnd decode(Decoder in, Catalogue before, DataFile data) throws DamagedFileException {
        Edit edit = Edit.decode(in, before, data);
        SpaceChange change = SpaceChange.decode(in);
        return new FlushEnd(
                edit.with(
                                Edit.decodeLosses(in),
                                Edit.decodeMade(in, before),
                                TreeRules.decode(in),
                                FeedState.decode(in))
                        .checkedAgainst(before, in),
                change);
    }
}
