package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.DamagedFileException;

/** Where recovery starts. The store's own part, {@code state}, means nothing here. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Checkpoint(LogLayout redoLog, LogLayout flushLog, Coverage coverage, byte[] state) {
    Encoder encode(Encryption encryption) {
        Encoder out = new Encoder(state.length + 256);
        redoLog.encode(out);
        flushLog.encode(out);
        coverage.encode(out);
        out.bytes(state);
        return encryption.isOn() ? new Encoder(0).bytes(encryption.encrypt(out.toArray())) : out;
    }

    static Checkpoint decode(Decoder slot, Encryption encryption) throws DamagedFileException {
        Decoder in = slot;
        if (encryption.isOn()) {
            byte[] plain = encryption.decrypt(slot.bytes());
            if (plain == null) {
                throw slot.damage("it is not authentic, or is of another store than the key file");
            }
            in = slot.nested(plain);
        }
        return new Checkpoint(LogLayout.decode(in), LogLayout.decode(in), Coverage.decode(in), in.bytes());
    }
}
