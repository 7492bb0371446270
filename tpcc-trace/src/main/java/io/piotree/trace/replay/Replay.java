package io.piotree.trace.replay;

import io.piotree.baselines.IndexStore;
import io.piotree.baselines.IoCounts;
import io.piotree.baselines.index.Index;
import io.piotree.instruments.threads.Stopwatch;
import io.piotree.instruments.threads.Workers;
import io.piotree.trace.format.Trace;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Applies a trace to an empty store, timing each operation and checking each read. */
public final class Replay {

    private final IndexStore store;
    private final Setting setting;
    private final LongConsumer progress;
    private final List<Index> indexes;
    private final List<Player> players;
    private final Cutter cutter;
    private long done;
    private long finalEntries;
    private long memoryBytes;

    private Replay(Trace trace, IndexStore store, Setting setting, LongConsumer progress) throws IOException {
        this.store = store;
        this.setting = setting;
        this.progress = progress;
        this.indexes =
                trace.indexes().stream().map(index -> store.index(index.name())).toList();
        this.players = Stream.generate(() -> new Player(indexes))
                .limit(setting.threads())
                .toList();
        this.cutter = new Cutter(trace.operations());
    }

    /**
     * Makes a store in the scratch directory, and removes it afterwards. It tells {@code progress} often, on any
     * thread, how many operations are done; that may throw to stop the replay.
     */
    public static Outcome of(Trace trace, Setting asked, ScratchDirectory scratch, LongConsumer progress)
            throws IOException {
        return of(trace, asked, 0, scratch, progress);
    }

    /** The same. A run that kept the JIT compiler busy is only a rehearsal, unless there have been so many. */
    public static Outcome of(
            Trace trace, Setting asked, int mostRehearsals, ScratchDirectory scratch, LongConsumer progress)
            throws IOException {
        Setting setting = asked.fitting(trace.census().longestEntry());
        for (int rehearsals = 0; ; rehearsals++) {
            try (IndexStore store = setting.index().open(scratch.store(), setting.options())) {
                Outcome outcome = new Replay(trace, store, setting, progress).run(rehearsals);
                if (rehearsals >= mostRehearsals || outcome.run().warm()) {
                    return outcome;
                }
            } finally {
                scratch.removeStore();
            }
        }
    }

    private Outcome run(int rehearsals) {
        Outcome.Phase load;
        try (InitialLoad loader = new InitialLoad(indexes)) {
            Player player = players.get(0);
            load = measure(
                    operation -> operation.kind() == Kind.LOAD,
                    dealer -> dealer.playAll(step -> player.time(step, loader::add)),
                    loader::commit);
        }
        Outcome.Phase run = measure(operation -> true, this::operate, () -> {});
        countEntries();
        Tallies tallies = new Tallies();
        players.forEach(player -> tallies.add(player.tallies()));
        String backend = store.backend().name().toLowerCase(Locale.ROOT);
        return new Outcome(
                setting, rehearsals, tallies, load, run, finalEntries, memoryBytes, backend, store.backendReason());
    }

    /** The clock stops while the trace is decoded, a quarter of the heap at a time. */
    private Outcome.Phase measure(Predicate<Operation> wanted, Consumer<Dealer> play, Runnable end) {
        long doneBefore = done;
        IoCounts ioBefore = store.io();
        Stopwatch clock = new Stopwatch();
        long bytes = Runtime.getRuntime().maxMemory() / 4;
        while (cutter.isNext(wanted)) {
            Dealer dealer = new Dealer(cutter.cut(wanted, bytes), this::advance);
            clock.time(() -> play.accept(dealer));
        }
        memoryBytes = store.memoryBytes();
        clock.time(() -> {
            end.run();
            store.flush();
        });
        return new Outcome.Phase(
                done - doneBefore, clock.nanos(), clock.wasWarm(), store.io().since(ioBefore));
    }

    private void advance(int steps) {
        done += steps;
        progress.accept(done);
    }

    private void operate(Dealer dealer) {
        Workers.run(
                players.size(),
                thread -> {
                    Player player = players.get(thread);
                    Consumer<Step> apply = player::apply;
                    dealer.playAll(step -> player.time(step, apply));
                },
                dealer::stop);
    }

    private void countEntries() {
        for (Index index : indexes) {
            index.scan(new byte[0], null, false, entry -> {
                finalEntries++;
                progress.accept(done);
                return true;
            });
        }
    }
}
