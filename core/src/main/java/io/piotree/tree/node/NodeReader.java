package io.piotree.tree.node;

import io.piotree.entry.Entry;
import io.piotree.io.DamagedFileException;
import io.piotree.storage.Counter;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.ReadStream;
import io.piotree.storage.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gets segments from the cache or the data file, and checks each one that it reads. Safe across threads. */
public record NodeReader(DataReader reader, NodeCache cache, boolean forUpdates) {
    /** Whether a leaf's segment that had to be read is cached. Internal nodes always are. */
    public enum Keep {
        ALWAYS,
        /** For a long scan, which would push out everything else. */
        IF_ROOM,
        /** For a leaf that is about to be replaced. */
        NEVER
    }

    public NodeReader(DataReader reader, NodeCache cache) {
        this(reader, cache, false);
    }

    /** Whatever keeps it from reading a segment, it throws {@link UnreadableNodeException}. */
    public static NodeReader forUpdates(DataFile data, NodeCache cache) {
        return new NodeReader(DataReader.forFlushes(data), cache, true);
    }

    public Segment read(SegmentRef ref) throws IOException {
        byte[] cached = cached(ref);
        return new Segment(cached != null ? cached : admit(ref, null, Keep.ALWAYS));
    }

    /** The child of an internal node in which the key belongs. */
    public NodeRef childFor(NodeRef parent, byte[] key) throws IOException {
        SegmentRef ref = parent.segment();
        NodeRef child = cache.childFor(ref, key);
        return child != null ? child : new InternalNode(new Segment(admit(ref, null, Keep.ALWAYS))).childFor(key);
    }

    /** As {@link Segment#find}. */
    public boolean find(SegmentRef ref, byte[] key, Entry found) throws IOException {
        NodeCache.Answer answer = cache.find(ref, key, found);
        count(ref, answer != NodeCache.Answer.NOT_CACHED);
        if (answer != NodeCache.Answer.NOT_CACHED) {
            return answer == NodeCache.Answer.FOUND;
        }
        return search(ref, new Segment(admit(ref, null, Keep.ALWAYS)), key, found);
    }

    /** The same in a segment that has just been read. */
    public boolean search(SegmentRef ref, Segment segment, byte[] key, Entry found) {
        boolean present = segment.find(key, 0, key.length, found);
        if (!present && ref.index() != SegmentRef.APPENDED) {
            reader.data()
                    .counters()
                    .add(
                            Counter.VAIN_ENTRY_BYTES,
                            ref.length() / segment.newestRun().count());
        }
        return present;
    }

    /** Starts to read those of the segments that are not cached, in batches. */
    public Segments stream(List<SegmentRef> refs, Keep keep) {
        return new Segments(refs, keep);
    }

    /** As {@link #find}, but it reads nothing. Only a hit is counted. */
    public NodeCache.Answer findCached(SegmentRef ref, byte[] key, Entry found) {
        NodeCache.Answer answer = cache.find(ref, key, found);
        if (answer != NodeCache.Answer.NOT_CACHED) {
            count(ref, true);
        }
        return answer;
    }

    /** Starts to read all the segments of these nodes, which are of this level. */
    public Segments streamNodes(List<NodeRef> nodes, int level) {
        List<SegmentRef> refs = new ArrayList<>(nodes.size());
        for (NodeRef node : nodes) {
            refs.addAll(level == 0 ? new Leaf(node).segments() : List.of(node.segment()));
        }
        return stream(refs, Keep.NEVER);
    }

    private byte @Nullable [] cached(SegmentRef ref) {
        byte[] bytes = cache.get(ref);
        count(ref, bytes != null);
        return bytes;
    }

    public void count(SegmentRef ref, boolean cached) {
        if (ref.index() != SegmentRef.INTERNAL) {
            reader.countSegment(cached);
        }
    }

    private boolean isIntact(SegmentRef ref, Span span, byte[] bytes) {
        return Segment.isIntact(bytes, ref.checksum())
                || Segment.isIntact(reader.data().patch(span.position(), bytes), ref.checksum());
    }

    /** Takes the segment from the stream, or with none reads it alone. */
    private byte[] fetch(SegmentRef ref, @Nullable ReadStream stream) throws IOException {
        Span span = ref.spanIn(reader.data());
        byte[] bytes = stream == null ? reader.read(span) : stream.next();
        reader.data().badSpans().forget(span);
        if (isIntact(ref, span, bytes)) {
            return bytes;
        }
        // The read may have erred, rather than the write.
        bytes = reader.read(span);
        if (isIntact(ref, span, bytes)) {
            return bytes;
        }
        String what = ref.index() == SegmentRef.INTERNAL ? "an internal node" : "a leaf's segment";
        throw new DamagedFileException(
                reader.data().path(),
                span.position(),
                what + " of " + ref.length() + " bytes does not match its checksum");
    }

    private byte[] admit(SegmentRef ref, @Nullable ReadStream stream, Keep keep) throws IOException {
        byte[] bytes;
        try {
            bytes = fetch(ref, stream);
        } catch (IOException e) {
            throw forUpdates ? new UnreadableNodeException(ref, e) : e;
        }
        cache.missed(ref);
        boolean internal = ref.index() == SegmentRef.INTERNAL;
        if (keep == Keep.ALWAYS) {
            cache.admit(ref, bytes);
        } else if (internal || (keep == Keep.IF_ROOM && cache.hasRoomFor(bytes.length))) {
            cache.put(ref, bytes);
        }
        return bytes;
    }

    /** Segments in the order asked for. */
    public final class Segments implements AutoCloseable {
        private final List<SegmentRef> refs;
        private final Keep keep;
        private final byte[] @Nullable [] cached;
        private final ReadStream misses;
        private int next;
        private @Nullable IOException failure;

        private Segments(List<SegmentRef> refs, Keep keep) {
            this.refs = refs;
            this.keep = keep;
            cached = new byte[refs.size()][];
            List<Span> spans = new ArrayList<>();
            for (int i = 0; i < cached.length; i++) {
                cached[i] = cached(refs.get(i));
                if (cached[i] == null) {
                    spans.add(refs.get(i).spanIn(reader.data()));
                }
            }
            misses = reader.stream(spans);
        }

        /** Reads and checks them all now. A failure is kept until its segment is reached. */
        public Segments loaded() {
            try (misses) {
                for (int i = next; i < cached.length; i++) {
                    cached[i] = cached[i] != null ? cached[i] : admit(refs.get(i), misses, keep);
                }
            } catch (IOException e) {
                failure = e;
            }
            return this;
        }

        public Segment next() throws IOException {
            byte[] bytes = cached[next];
            cached[next] = null;
            SegmentRef ref = refs.get(next++);
            if (bytes == null && failure != null) {
                throw failure;
            }
            return new Segment(bytes != null ? bytes : admit(ref, misses, keep));
        }

        @Override
        public void close() {
            misses.close();
        }
    }
}
