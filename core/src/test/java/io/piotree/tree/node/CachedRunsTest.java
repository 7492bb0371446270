package io.piotree.tree.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cache.Item;
import io.piotree.cache.SlabCache;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.MergeCursor;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.NodeCache.Answer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A search where a segment lies in the cache agrees with one of a copy. */
@Timeout(120)
class CachedRunsTest {
    private final SlabCache slabs = SlabCache.within(4 << 20, () -> 4 << 20);
    private final NodeCache cache = new NodeCache(slabs, null, 0, () -> 0);

    @Test
    void onKeysThatShareTheirHeadsAndAreEachOthersPrefixes() {
        for (long seed = 0; seed < 300; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int runs = seed % 3 == 0 ? 1 + random.nextInt(4) : 1;
            byte[] bytes = segment(random, runs);
            SegmentRef ref = new SegmentRef(1, runs > 1 ? SegmentRef.APPENDED : 0, 0, bytes.length, (int) seed);
            cache.put(ref, bytes);
            Segment copy = new Segment(bytes);
            for (int i = 0; i < 300; i++) {
                Run run = copy.runs().get(random.nextInt(runs));
                byte[] key = i % 2 == 0 ? run.key(random.nextInt(run.count())) : key(random, seed);
                Entry expected = new Entry();
                Entry found = new Entry();
                boolean present = copy.find(key, 0, key.length, expected);
                assertThat(cache.find(ref, key, found, true)).isEqualTo(present ? Answer.FOUND : Answer.ABSENT);
                assertThat(found.kind()).isEqualTo(expected.kind());
                assertThat(found.value()).isEqualTo(expected.value());
                if (runs == 1) {
                    assertThat(cache.childFor(ref, key).encoded())
                            .isEqualTo(new InternalNode(copy).childFor(key).encoded());
                }
            }
        }
    }

    @Test
    void aSliceHasWhatACopyHasWithinTheBounds() throws IOException {
        for (long seed = 0; seed < 300; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int runs = seed % 3 == 0 ? 1 + random.nextInt(4) : 1;
            byte[] bytes = segment(random, runs);
            SegmentRef ref = new SegmentRef(1, runs > 1 ? SegmentRef.APPENDED : 0, 0, bytes.length, (int) seed);
            cache.put(ref, bytes);
            Segment copy = new Segment(bytes);
            Run run = copy.newestRun();
            for (int i = 0; i < 50; i++) {
                int from = random.nextInt(run.count());
                byte[] high = run.key(Math.min(run.count() - 1, from + random.nextInt(6)));
                Bounds bounds = new Bounds(
                        i % 2 == 0 ? run.key(from) : key(random, seed),
                        i % 5 == 0 ? null : i % 5 == 1 ? key(random, seed) : high,
                        random.nextBoolean());
                List<Run.Cursor> slices = new ArrayList<>();
                assertThat(cache.addCursors(ref, bounds, slices)).isTrue();
                assertThat(shown(MergeCursor.of(slices, bounds.descending()))).isEqualTo(shown(copy.cursor(bounds)));
            }
        }
    }

    private static List<String> shown(EntryCursor cursor) throws IOException {
        List<String> entries = new ArrayList<>();
        for (Entry entry = cursor.next(); entry != null; entry = cursor.next()) {
            entries.add(entry.kind() + Arrays.toString(entry.key()) + Arrays.toString(entry.value()));
        }
        return entries;
    }

    @Test
    void onBytesThatHaveBeenOverwrittenItEndsAndThrowsNothing() {
        Set<Answer> answers = new HashSet<>();
        for (long seed = 0; seed < 3000; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            byte[] bytes = segment(random, 1);
            SegmentRef ref = new SegmentRef(1, seed % 2 == 0 ? SegmentRef.APPENDED : 0, 0, bytes.length, 0);
            byte[] key = new Segment(bytes).newestRun().key(0);
            cache.put(ref, bytes);
            Item item = slabs.peek(0, SegmentRef.INDEXES + ref.index());
            for (int left = 1 << random.nextInt(8); left > 0; left--) {
                int at = item.length() - 1 - random.nextInt(Math.min(item.length(), 8 << random.nextInt(10)));
                item.bytes().put(item.start() + at, (byte) random.nextInt());
            }
            answers.add(cache.find(ref, key, new Entry(), true));
            var unused = cache.childFor(ref, key);
            Bounds bounds = new Bounds(key, seed % 3 == 0 ? null : key(random, seed), seed % 5 == 0);
            cache.startOf(ref, bounds);
            cache.addCursors(ref, bounds, new ArrayList<>());
        }
        assertThat(answers).containsExactlyInAnyOrder(Answer.values());
    }

    private static byte[] segment(SplittableRandom random, int runs) {
        long shape = random.nextLong(300);
        byte[] segment = {};
        for (int run = 0; run < runs; run++) {
            NavigableSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);
            Stream.generate(() -> key(random, shape))
                    .limit(1 + random.nextInt(1 << random.nextInt(9)))
                    .forEach(keys::add);
            EntryList entries = new EntryList();
            for (byte[] key : keys) {
                byte[] value = new byte[random.nextInt(shape % 4 == 0 ? 3 : 40)];
                random.nextBytes(value);
                Kind kind = Kind.of(random.nextInt(4));
                boolean isTagged = kind == Kind.TAGGED || (kind == Kind.PUT_OUTSIDE && value.length > 16);
                entries.add(kind, key, isTagged ? Tag.after(value, Tag.Holds.VALUE, 1) : value);
            }
            byte[] more = Run.encode(entries, 0, entries.size(), segment.length, segment.length);
            segment = Arrays.copyOf(segment, segment.length + more.length);
            System.arraycopy(more, 0, segment, segment.length - more.length, more.length);
        }
        return segment;
    }

    /** A few bytes differ, after a prefix whose length goes by the shape. */
    private static byte[] key(SplittableRandom random, long shape) {
        byte[] alphabet = {0, 0, 0, 1, 0x7f, (byte) 0x80, (byte) 0xff};
        int prefix = (int) (shape % 5) * 3;
        byte[] key = new byte[prefix + random.nextInt(shape % 7 == 0 ? 45 : 12)];
        for (int i = prefix; i < key.length; i++) {
            key[i] = alphabet[random.nextInt(alphabet.length)];
        }
        return key;
    }
}
