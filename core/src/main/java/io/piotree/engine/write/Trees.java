package io.piotree.engine.write;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.Mender;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Merging;
import io.piotree.engine.version.TreeRules;
import io.piotree.entry.Fold;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Makes and renames trees, and sets their rules. Each change is durable when it returns. Safe across threads. */
public record Trees(StoreParts store, FlushScheduler flusher, Mender mender, LargeCommits large) {
    /**
     * The rules that a caller asks for.
     *
     * @param own its merger, if that is not built in and it has it
     */
    public record Wanted(
            long timeToLive, Merging merging, @Nullable Fold own) {
        boolean isMetBy(TreeRules rules) {
            return rules.timeToLive() == timeToLive && rules.merging() == merging;
        }

        /** Snapshots keep the merger that they had. */
        TreeRules inPlaceOf(TreeRules old, int tree) {
            return old.merging() == Merging.OWN && merging == Merging.OWN
                    ? new TreeRules(timeToLive, merging, old.origin(), old.own())
                    : new TreeRules(timeToLive, merging, tree, new AtomicReference<>(own));
        }
    }

    /**
     * Finds the tree, or makes it. With null it keeps the rules that it has, as it does in a store that is only read.
     */
    public int open(String name, @Nullable Wanted wanted) throws IOException {
        while (true) {
            Catalogue catalogue = catalogue();
            int id = catalogue.find(name);
            TreeRules rules = catalogue.tree(id).rules();
            if (id != Catalogue.NO_TREE
                    && (wanted == null
                            || wanted.isMetBy(rules)
                            || store.health().isReadOnly())) {
                if (wanted != null && wanted.own() != null && rules.merging() == Merging.OWN) {
                    rules.own().set(wanted.own());
                }
                return id;
            } else if (store.health().isReadOnly()) {
                throw new IllegalArgumentException("the store has no tree \"" + name + "\", and is open read-only");
            }
            mender.ensureWritable();
            flusher.forLong(() -> change(name, wanted));
        }
    }

    private boolean change(String name, @Nullable Wanted wanted) throws IOException {
        store.keepRoomForCheckpoint(1);
        int id = catalogue().find(name);
        if (id == Catalogue.NO_TREE) {
            Edit made = catalogue().making(name);
            int tree = catalogue().after(made).find(name);
            store.rearrange(
                    wanted == null ? made : made.and(Edit.ofRules(tree, wanted.inPlaceOf(TreeRules.NONE, tree))));
        } else if (wanted != null) {
            TreeRules old = catalogue().tree(id).rules();
            Commits.Action<IOException> set = () -> store.rearrange(Edit.ofRules(id, wanted.inPlaceOf(old, id)));
            if (old.merging() == Merging.NONE || old.merging() == wanted.merging()) {
                set.run();
            } else {
                // Its operands were meant for the old merger.
                large.withNothingQueued(id, set);
            }
        }
        return true;
    }

    /** Returns false if there is no such tree. */
    public boolean rename(String from, String to) throws IOException {
        mender.ensureWritable();
        return flusher.forLong(() -> {
            int id = catalogue().find(from);
            if (id != Catalogue.NO_TREE && !from.equals(to)) {
                large.withNothingQueued(id, () -> flusher.work().move(id, to));
            }
            return id != Catalogue.NO_TREE;
        });
    }

    public Catalogue catalogue() {
        store.health().checkOpen();
        return store.commits().current().catalogue();
    }
}
