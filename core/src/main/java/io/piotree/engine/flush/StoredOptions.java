package io.piotree.engine.flush;

import io.piotree.engine.config.Settings;
import io.piotree.engine.version.Catalogue;
import java.io.IOException;

/** The options that later opens go by. */
public final class StoredOptions {
    private StoredOptions() {}

    /**
     * Makes them durable, unless they are. If that fails the store can still be read, and mending it tries again. Call
     * with the flush lock.
     */
    public static void store(StoreParts store) {
        long retention = store.settings().changeRetention();
        Catalogue stored = store.commits().current().catalogue();
        try {
            if (retention != Settings.AS_STORED && retention != stored.feed().retention()) {
                store.health().checkWritable();
                store.feed().retain(retention);
            }
            if (store.commits().time().toStore().ownClock() != stored.time().ownClock()) {
                store.health().checkWritable();
                store.health().orFail(store::checkpoint);
            }
        } catch (IOException e) {
            store.health().warn("could not store its clock or its change retention", e);
        }
    }
}
