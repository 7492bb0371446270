package io.piotree.tree.node;

import static java.util.Objects.requireNonNull;

import io.piotree.cipher.Encryption;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.ReadStream;
import io.piotree.storage.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gets segments from the cache or the data file, and checks each one that it reads. Safe across threads. */
public record NodeReader(DataReader reader, NodeCache cache, boolean forUpdates) {
    /** Whether a leaf's segment that had to be read is cached. Internal nodes always are. */
    public enum Keep {
        ALWAYS,
        /** For a long scan, which would push out everything else. */
        IF_ROOM,
        /** For a leaf that is about to be replaced. */
        NEVER,
        /** Nor is it decrypted or inflated: the caller wants the bytes that are on the disk. */
        STORED
    }

    public NodeReader(DataReader reader, NodeCache cache) {
        this(reader, cache, false);
    }

    /** Whatever keeps it from reading a segment, it throws {@link UnreadableNodeException}. */
    public static NodeReader forUpdates(DataFile data, NodeCache cache) {
        return new NodeReader(DataReader.forFlushes(data), cache, true);
    }

    public Segment read(SegmentRef ref) throws IOException {
        byte[] cached = cached(ref, Keep.ALWAYS);
        return new Segment(cached != null ? cached : admit(ref, null, Keep.ALWAYS));
    }

    /** The child of an internal node in which the key belongs. */
    public NodeRef childFor(NodeRef parent, byte[] key) throws IOException {
        SegmentRef ref = parent.segment();
        NodeRef child = cache.childFor(ref, key);
        return child != null ? child : new InternalNode(new Segment(admit(ref, null, Keep.ALWAYS))).childFor(key);
    }

    /** An internal node, or only the child in it where a walk starts and the next that it would come to. */
    public InternalNode startOf(NodeRef node, Bounds walk) throws IOException {
        SegmentRef ref = node.segment();
        InternalNode cached = cache.startOf(ref, walk);
        return cached != null ? cached : new InternalNode(new Segment(admit(ref, null, Keep.ALWAYS)));
    }

    /** One for each run of these segments that has entries within the bounds. What is not cached is one batch. */
    public List<Run.Cursor> cursors(List<SegmentRef> refs, Bounds bounds) throws IOException {
        List<Run.Cursor> cursors = new ArrayList<>(2);
        int next = 0;
        for (; next < refs.size() && cache.addCursors(refs.get(next), bounds, cursors); next++) {
            count(refs.get(next), true);
        }
        if (next == refs.size() - 1) {
            count(refs.get(next), false);
            new Segment(admit(refs.get(next), null, Keep.ALWAYS)).addCursors(bounds, cursors);
        } else if (next < refs.size()) {
            try (Segments read = stream(refs.subList(next, refs.size()), Keep.ALWAYS)) {
                for (; next < refs.size(); next++) {
                    read.next().addCursors(bounds, cursors);
                }
            }
        }
        return cursors;
    }

    /** The same, or null if any is not cached. Only then are they not counted. */
    public @Nullable List<Run.Cursor> cursorsIfCached(List<SegmentRef> refs, Bounds bounds) {
        List<Run.Cursor> cursors = new ArrayList<>(2);
        for (SegmentRef ref : refs) {
            if (!cache.addCursors(ref, bounds, cursors)) {
                return null;
            }
        }
        refs.forEach(ref -> count(ref, true));
        return cursors;
    }

    /** As {@link Buffer#runsThatMayHold}, for a node that may have no buffer. */
    public List<Leaf> runsThatMayHold(NodeRef parent, Sought sought) throws IOException {
        NodeRef buffer = parent.buffer();
        List<Leaf> runs = buffer == null ? List.of() : cache.runsThatMayHold(buffer.segment(), sought);
        return runs != null ? runs : bufferOf(parent).runsThatMayHold(sought);
    }

    public Buffer bufferOf(NodeRef parent) throws IOException {
        NodeRef buffer = parent.buffer();
        return buffer == null ? Buffer.EMPTY : new Buffer(read(buffer.segment()));
    }

    /** Reads their buffers in batches. */
    public List<Buffer> buffersOf(List<NodeRef> parents) throws IOException {
        List<SegmentRef> refs = parents.stream()
                .flatMap(parent -> Stream.ofNullable(parent.buffer()))
                .map(NodeRef::segment)
                .toList();
        List<Buffer> buffers = new ArrayList<>();
        try (Segments read = stream(refs, Keep.ALWAYS)) {
            for (NodeRef parent : parents) {
                buffers.add(parent.buffer() == null ? Buffer.EMPTY : new Buffer(read.next()));
            }
        }
        return buffers;
    }

    /** As {@link Segment#find}. */
    public boolean find(SegmentRef ref, byte[] key, Entry found) throws IOException {
        NodeCache.Answer answer = cache.find(ref, key, found, !forUpdates);
        count(ref, answer != NodeCache.Answer.NOT_CACHED);
        if (answer != NodeCache.Answer.NOT_CACHED) {
            return answer == NodeCache.Answer.FOUND;
        }
        return new Segment(admit(ref, null, Keep.ALWAYS)).find(key, 0, key.length, found);
    }

    /** Starts to read those of the segments that are not cached, in batches. */
    public Segments stream(List<SegmentRef> refs, Keep keep) {
        return new Segments(refs, keep);
    }

    /** As {@link #find}, but it reads nothing. Only a hit is counted. */
    public NodeCache.Answer findCached(SegmentRef ref, byte[] key, Entry found) {
        NodeCache.Answer answer = cache.find(ref, key, found, !forUpdates);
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

    private byte @Nullable [] cached(SegmentRef ref, Keep keep) {
        byte[] bytes = keep == Keep.NEVER && !ref.isInternal() ? cache.getOnce(ref) : cache.get(ref);
        count(ref, bytes != null);
        return bytes;
    }

    public void count(SegmentRef ref, boolean cached) {
        if (ref.isOfBase() || ref.index() == SegmentRef.APPENDED) {
            reader.countSegment(cached);
        }
    }

    /** Takes a segment that was read as it is {@linkplain Keep#STORED stored}, and is not compressed. */
    public byte[] decrypt(SegmentRef ref, byte[] stored) {
        Encryption encryption = reader.data().encryption();
        return encryption.isOn() ? requireNonNull(Stored.intact(ref, stored, encryption)) : stored;
    }

    private byte @Nullable [] intact(SegmentRef ref, Span span, byte[] stored) {
        DataFile data = reader.data();
        byte[] plain = Stored.intact(ref, stored, data.encryption());
        return plain != null ? plain : Stored.intact(ref, data.patch(span.position(), stored), data.encryption());
    }

    /** Takes the segment from the stream, or with none reads it alone. */
    private byte[] fetch(SegmentRef ref, @Nullable ReadStream stream, Keep keep) throws IOException {
        Span span = ref.spanIn(reader.data());
        byte[] stored = stream == null ? reader.read(span) : stream.next();
        reader.data().badSpans().forget(span);
        byte[] plain = intact(ref, span, stored);
        if (plain == null) {
            // The read may have erred, rather than the write.
            stored = reader.read(span);
            plain = intact(ref, span, stored);
        }
        if (plain == null) {
            throw Stored.damage(ref, reader.data(), "does not match its checksum");
        }
        return keep == Keep.STORED ? stored : Stored.decode(ref, plain, reader.data());
    }

    private byte[] admit(SegmentRef ref, @Nullable ReadStream stream, Keep keep) throws IOException {
        byte[] bytes;
        try {
            bytes = fetch(ref, stream, keep);
        } catch (IOException e) {
            throw forUpdates ? new UnreadableNodeException(ref, e) : e;
        }
        cache.missed(ref);
        if (keep == Keep.ALWAYS) {
            cache.admit(ref, bytes);
        } else if (ref.isInternal() || (keep == Keep.IF_ROOM && cache.hasRoomFor(bytes.length))) {
            cache.put(ref, bytes);
        }
        return bytes;
    }

    /** What is compressed or thinned differs in length. */
    private boolean isAsStored(SegmentRef ref, byte[] cached) {
        return cached.length == ref.length() && !reader.data().encryption().isOn();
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
                byte[] bytes = cached(refs.get(i), keep);
                cached[i] = bytes != null && (keep != Keep.STORED || isAsStored(refs.get(i), bytes)) ? bytes : null;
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
