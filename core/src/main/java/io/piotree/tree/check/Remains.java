package io.piotree.tree.check;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.MergeCursor;
import io.piotree.storage.DataFile;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What can still be known of a leaf, or of a parent's leaves and buffer, that may be damaged: the entries that are
 * certain, and the keys that are not.
 */
final class Remains {
    /** Reads segments, and gives null for each that is damaged. */
    interface Segments {
        List<@Nullable Segment> read(List<SegmentRef> refs) throws IOException;
    }

    /** With all the deletes. */
    private final EntryList entries = new EntryList();

    private final List<Loss> losses = new ArrayList<>();

    private Remains() {}

    /** Takes the range of keys that belong in the leaf. */
    static Remains ofLeaf(Leaf leaf, Bounds keys, Segments source, DataFile data) throws IOException {
        List<@Nullable Segment> segments = source.read(leaf.segments());
        Run fences = leaf.fences();
        Remains base = new Remains();
        byte[] filter = null;
        for (int i = 0; i < fences.count(); i++) {
            Segment segment = segments.get(i);
            if (segment != null) {
                base.addAll(segment.cursor(Bounds.ALL));
            } else {
                byte[] low = i == 0 ? keys.low() : fences.key(i);
                byte[] high = i + 1 < fences.count() ? fences.key(i + 1) : keys.high();
                filter = filter != null ? filter : baseFilter(leaf, source);
                base.losses.add(new Loss(new Bounds(low, high, false), filter, offsetOf(leaf.base(i), data)));
            }
        }
        if (!leaf.hasRuns()) {
            return base;
        }
        Remains runs = new Remains();
        Segment appended = segments.get(fences.count());
        if (appended != null) {
            runs.addAll(appended.cursor(Bounds.ALL));
        } else {
            runs.losses.add(new Loss(keys, leaf.runsFilter(), offsetOf(leaf.runs(), data)));
        }
        return runs.over(base);
    }

    /** Takes the range of keys that belong in the parent. */
    static Remains ofParent(List<Child> leaves, Buffer buffer, Bounds keys, Segments source, DataFile data)
            throws IOException {
        Remains newer = new Remains();
        for (Leaf run : buffer.runs()) {
            newer = newer.over(ofLeaf(run, keys, source, data));
        }
        Remains older = new Remains();
        for (int i = 0; i < leaves.size(); i++) {
            Bounds ofLeaf = new Bounds(leaves.get(i).fence(), Child.endOf(leaves, i, keys.high()), false);
            Remains leaf = ofLeaf(new Leaf(leaves.get(i).ref()), ofLeaf, source, data);
            older.addAll(leaf.cursor());
            older.losses.addAll(leaf.losses);
        }
        return newer.over(older);
    }

    /** As a leaf's base would have them: a delete stays only where its key's absence would prove nothing. */
    EntryList entries() throws IOException {
        EntryList live = new EntryList();
        EntryCursor all = cursor();
        for (Entry entry = all.next(); entry != null; entry = all.next()) {
            if (entry.outlivesShrinks()) {
                live.add(entry);
            } else if (Loss.of(losses, entry.key()) != null) {
                live.addLastingDelete(entry.key());
            }
        }
        return live;
    }

    /** By their first keys. */
    List<Loss> losses() {
        return losses.stream()
                .sorted((a, b) ->
                        Arrays.compareUnsigned(a.keys().low(), b.keys().low()))
                .toList();
    }

    /** An older entry is certain only if its key cannot be among those that are lost here. */
    private Remains over(Remains older) throws IOException {
        EntryCursor below = older.cursor();
        EntryCursor certain = () -> {
            Entry entry = below.next();
            while (entry != null && !losses.isEmpty() && Loss.of(losses, entry.key()) != null) {
                entry = below.next();
            }
            return entry;
        };
        Remains both = new Remains();
        both.addAll(MergeCursor.of(List.of(cursor(), certain), false));
        both.losses.addAll(older.losses);
        both.losses.addAll(losses);
        return both;
    }

    private EntryCursor cursor() {
        return entries.cursor(0, entries.size());
    }

    private void addAll(EntryCursor more) throws IOException {
        for (Entry entry = more.next(); entry != null; entry = more.next()) {
            entries.add(entry);
        }
    }

    private static byte[] baseFilter(Leaf leaf, Segments source) throws IOException {
        SegmentRef ref = leaf.filter();
        Segment stored = ref == null ? null : source.read(List.of(ref)).get(0);
        return stored == null ? leaf.inlineFilter() : stored.bytes();
    }

    private static long offsetOf(SegmentRef ref, DataFile data) {
        return ref.spanIn(data).position();
    }
}
