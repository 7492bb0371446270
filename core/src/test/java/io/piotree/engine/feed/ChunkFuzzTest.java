package io.piotree.engine.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.version.Merging;
import io.piotree.entry.Entry;
import io.piotree.entry.History;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.fuzz.FuzzTarget;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.ValueReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An entry of the archive, and the stored values of tagged entries, as if their checksums held. */
class ChunkFuzzTest extends FuzzTarget {
    private static final byte[] KEY = {1};

    ChunkFuzzTest() {
        super(DamagedFileException.class);
    }

    @Override
    protected List<byte[]> seeds() {
        History history = new History(null);
        history.set(KEY, 9);
        history.addAll(Entry.of(Operands.merge(0, KEY, KEY, 3, 4)).payload(), new Time(null, Time.Stored.NEW));
        Chunk chunk = new Chunk();
        chunk.add(Batch.of(
                7,
                List.of(
                        Event.ofDrop("a"),
                        new Event(
                                Event.Type.MERGE,
                                "b",
                                KEY,
                                Operands.merge(0, KEY, KEY, 3, 4).value(),
                                9,
                                5))));
        chunk.add(new Batch(
                9,
                List.of(new Event(
                        Event.Type.PUT, "b", KEY, history.toOperation(0, KEY).value(), Tag.NEVER)),
                1,
                2));
        return List.of(chunk.toArray());
    }

    @Override
    protected Map<String, byte[]> forbidden() {
        return Map.of("where the most is 5", new byte[] {1, 0, 0, 1, 6}, "runs past the end", new byte[] {
            1, 0, 0, 1, 0, 5, 1, 1
        });
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        List<Batch> batches = Chunk.decode(new Decoder(input, input.length, Path.of("data"), 0));
        Time time = new Time(null, Time.Stored.NEW);
        Resolver resolver = new Resolver(new ValueReader(null, null), Merging.APPEND, time);
        for (Event event :
                batches.stream().flatMap(batch -> batch.events().stream()).toList()) {
            Entry entry = Entry.of(new Operation(Kind.TAGGED, 0, KEY, event.value()));
            if (entry.isPossible()) {
                assertThat(resolver.historyOf(entry).expiry()).isEqualTo(resolver.expiryOf(entry));
            }
        }
    }
}
