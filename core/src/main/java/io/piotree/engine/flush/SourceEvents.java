package io.piotree.engine.flush;

import io.piotree.engine.feed.Event;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import io.piotree.tree.node.Resolver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a large commit does, as the change feed is to show it. One user at a time. */
final class SourceEvents implements FeedKeeper.Changes, AutoCloseable {
    private final StoreParts store;
    private final List<FlushRange> spans;
    private final LargeFlush.Source source;
    private int span;
    private @Nullable EntryCursor entries;

    SourceEvents(StoreParts store, List<FlushRange> spans, LargeFlush.Source source) {
        this.store = store;
        this.spans = spans;
        this.source = source;
    }

    /** They come before the rest. */
    List<Event> ranges() {
        return spans.stream()
                .flatMap(each -> source.deleted(each.tree()).stream()
                        .map(keys -> Event.ofRange(treeOf(each).name(), keys)))
                .toList();
    }

    @Override
    public List<Event> next() throws IOException {
        for (; span < spans.size(); span++) {
            TreeState tree = treeOf(spans.get(span));
            entries = entries == null ? source.entries(tree.id()) : entries;
            Entry entry = entries.next();
            if (entry != null) {
                Resolver resolver = store.resolverOf(tree);
                List<Event> events = new ArrayList<>(1);
                for (Operation operation : resolver.operationsOf(tree.id(), entry)) {

                    events.add(Event.of(
                            tree.name(),
                            Tag.isOperands(operation)
                                    ? Operands.timed(operation, resolver.time().now())
                                    : operation,
                            resolver.values(),
                            resolver.time()));
                }
                return events;
            }
            close();
        }
        return List.of();
    }

    @Override
    public void close() {
        if (entries != null) {
            entries.close();
            entries = null;
        }
    }

    private TreeState treeOf(FlushRange range) {
        return store.commits().current().tree(range.tree());
    }
}
