package io.piotree.engine.admin;

import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.version.Version;
import io.piotree.storage.Tuning;
import io.piotree.tree.node.Shape;
import org.jspecify.annotations.Nullable;

/**
 * What a copy takes from its store, beside the trees and the time.
 *
 * @param retention of the change feed
 * @param position in the change feed, from which the copy's go on
 */
public record Traits(Shape shape, @Nullable Tuning tuning, long retention, long position) {
    public static Traits of(StoreParts store, Version version) {
        return new Traits(
                store.settings().shape(),
                store.data().tuning(),
                version.catalogue().feed().retention(),
                version.position());
    }
}
