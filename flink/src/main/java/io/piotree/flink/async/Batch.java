package io.piotree.flink.async;

import static java.util.Objects.requireNonNull;

import io.piotree.KeyRange;
import io.piotree.Snapshot;
import io.piotree.TreeView;
import io.piotree.flink.state.Page;
import io.piotree.flink.store.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.core.asyncprocessing.InternalAsyncFuture;
import org.apache.flink.runtime.asyncprocessing.AsyncRequestContainer;
import org.apache.flink.runtime.asyncprocessing.StateRequest;
import org.jspecify.annotations.Nullable;

/** Some reads of many records. Those of one table go to the disk together. */
final class Batch implements AsyncRequestContainer<StateRequest<?, ?, ?, ?>> {
    private record Waiting<R extends Request<?>>(R request, InternalAsyncFuture<Object> future) {}

    private final Map<Table, List<Waiting<Read.Get<?>>>> gets = new HashMap<>();
    private final Map<Table, List<Waiting<Read.Scan<?>>>> scans = new HashMap<>();

    /** For iterators' later pages. */
    private final List<Waiting<Request<?>>> others = new ArrayList<>();

    private @Nullable InternalAsyncFuture<?> any;

    @Override
    public void offer(StateRequest<?, ?, ?, ?> offered) {
        Request<?> request = requestOf(offered);
        InternalAsyncFuture<Object> future = futureOf(offered);
        if (request instanceof Read.Get<?> get) {
            gets.computeIfAbsent(get.table, table -> new ArrayList<>()).add(new Waiting<>(get, future));
        } else if (request instanceof Read.Scan<?> scan) {
            scans.computeIfAbsent(scan.table, table -> new ArrayList<>()).add(new Waiting<>(scan, future));
        } else {
            others.add(new Waiting<>(request, future));
        }
        any = future;
    }

    static Request<?> requestOf(StateRequest<?, ?, ?, ?> request) {
        return (Request<?>) requireNonNull(request.getPayload());
    }

    @SuppressWarnings("unchecked") // Each request's answer is of its future's type.
    static InternalAsyncFuture<Object> futureOf(StateRequest<?, ?, ?, ?> request) {
        return (InternalAsyncFuture<Object>) request.getFuture();
    }

    @Override
    public boolean isEmpty() {
        return any == null;
    }

    /** From a snapshot, since the task's thread may be sweeping a list whose parts are being read. */
    void answer(Snapshot snapshot) throws Exception {
        for (var table : gets.entrySet()) {
            get(table.getKey(), table.getKey().in(snapshot), table.getValue());
        }
        for (var table : scans.entrySet()) {
            scan(table.getKey().in(snapshot), table.getValue());
        }
        for (Waiting<Request<?>> other : others) {
            other.future().complete(other.request().alone());
        }
    }

    /** Fails the task. */
    void fail(Throwable cause) {
        requireNonNull(any).completeExceptionally("piotree cannot read the state.", cause);
    }

    private static void get(Table table, TreeView view, List<Waiting<Read.Get<?>>> all) throws IOException {
        List<byte @Nullable []> values =
                view.getAll(all.stream().map(each -> each.request().key).toList());
        for (int i = 0; i < all.size(); i++) {
            Read.Get<?> get = all.get(i).request();
            byte[] stored = values.get(i);
            all.get(i)
                    .future()
                    .complete(get.orSettled(get.answer.of(stored == null ? null : table.whole(view, get.key, stored))));
        }
    }

    private static void scan(TreeView view, List<Waiting<Read.Scan<?>>> all) throws IOException {
        for (var alike : all.stream()
                .collect(Collectors.groupingBy(each -> each.request().limit))
                .entrySet()) {
            int limit = alike.getKey();
            List<Waiting<Read.Scan<?>>> some = alike.getValue();
            List<List<Map.Entry<byte[], byte[]>>> pages = view.scanAll(
                    some.stream()
                            .map(each -> KeyRange.prefix(each.request().prefix))
                            .toList(),
                    limit);
            for (int i = 0; i < some.size(); i++) {
                Read.Scan<?> scan = some.get(i).request();
                some.get(i)
                        .future()
                        .complete(scan.orSettled(scan.answer.of(new Page(scan.prefix, pages.get(i), limit), view)));
            }
        }
    }
}
