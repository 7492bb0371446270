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
    private record Waiting<R extends Request>(R request, InternalAsyncFuture<Object> future) {}

    private final Map<Table, List<Waiting<Request.Get<?>>>> gets = new HashMap<>();
    private final Map<Table, List<Waiting<Request.Scan<?>>>> scans = new HashMap<>();

    private final List<Waiting<Request.More<?>>> others = new ArrayList<>();

    private @Nullable InternalAsyncFuture<?> any;

    @Override
    public void offer(StateRequest<?, ?, ?, ?> request) {
        InternalAsyncFuture<Object> future = futureOf(request);
        if (request.getPayload() instanceof Request.Get<?> get) {
            gets.computeIfAbsent(get.table(), table -> new ArrayList<>()).add(new Waiting<>(get, future));
        } else if (request.getPayload() instanceof Request.Scan<?> scan) {
            scans.computeIfAbsent(scan.table(), table -> new ArrayList<>()).add(new Waiting<>(scan, future));
        } else if (request.getPayload() instanceof Request.More<?> more) {
            others.add(new Waiting<>(more, future));
        } else {
            throw new IllegalArgumentException("piotree's states make no request of type " + request.getRequestType());
        }
        any = future;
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
    void answer(Snapshot snapshot) throws IOException {
        for (var table : gets.entrySet()) {
            get(table.getKey(), table.getKey().in(snapshot), table.getValue());
        }
        for (var table : scans.entrySet()) {
            scan(table.getKey().in(snapshot), table.getValue());
        }
        for (Waiting<Request.More<?>> other : others) {
            other.future().complete(other.request().answer().get());
        }
    }

    /** Fails the task. */
    void fail(Throwable cause) {
        requireNonNull(any).completeExceptionally("piotree cannot read the state.", cause);
    }

    private static void get(Table table, TreeView view, List<Waiting<Request.Get<?>>> all) throws IOException {
        List<byte @Nullable []> values =
                view.getAll(all.stream().map(each -> each.request().key()).toList());
        for (int i = 0; i < all.size(); i++) {
            Request.Get<?> get = all.get(i).request();
            byte[] stored = values.get(i);
            all.get(i).future().complete(get.answer().of(stored == null ? null : table.whole(view, get.key(), stored)));
        }
    }

    private static void scan(TreeView view, List<Waiting<Request.Scan<?>>> all) throws IOException {
        for (var alike : all.stream()
                .collect(Collectors.groupingBy(each -> each.request().limit()))
                .entrySet()) {
            int limit = alike.getKey();
            List<Waiting<Request.Scan<?>>> some = alike.getValue();
            List<List<Map.Entry<byte[], byte[]>>> pages = view.scanAll(
                    some.stream()
                            .map(each -> KeyRange.prefix(each.request().prefix()))
                            .toList(),
                    limit);
            for (int i = 0; i < some.size(); i++) {
                Request.Scan<?> scan = some.get(i).request();
                some.get(i).future().complete(scan.answer().apply(new Page(scan.prefix(), pages.get(i), limit), view));
            }
        }
    }
}
