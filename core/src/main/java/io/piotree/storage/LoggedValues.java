package io.piotree.storage;

import io.piotree.io.DamagedFileException;
import io.piotree.recovery.OutsideValues;
import java.io.IOException;

/** The data file's outside values, as the journal needs them. */
public record LoggedValues(DataFile data) implements OutsideValues {
    @Override
    public void sync() throws IOException {
        data.syncValues();
    }

    @Override
    public boolean isIntact(byte[] reference) throws IOException {
        OutsideValue value = OutsideValue.decode(reference, data);
        for (int reads = 0; reads < 2; reads++) {
            try {
                value.verify(DataReader.forFlushes(data));
                return true;
            } catch (DamagedFileException e) {
                // It is torn, unless the next read says otherwise.
            }
        }
        return false;
    }
}
