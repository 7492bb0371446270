package io.piotree.trace.replay;

import io.piotree.baselines.IndexStore;
import io.piotree.baselines.IoCounts;
import io.piotree.baselines.index.Index;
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
    private final Dealer dealer;
    private long finalEntries;

    // With one thread: the store's reads beyond chargedReads were made by operations of the current kind.
    private Kind current = Kind.LOAD;
    private long chargedReads;

    private Replay(Trace trace, IndexStore store, Setting setting, LongConsumer progress) throws IOException {
        this.store = store;
        this.setting = setting;
        this.progress = progress;
        this.indexes =
                trace.indexes().stream().map(index -> store.index(index.name())).toList();
        this.players = Stream.generate(() -> new Player(indexes))
                .limit(setting.threads())
                .toList();
        this.dealer = new Dealer(trace.operations(), progress);
        this.chargedReads = store.io().reads();
    }

    /**
     * Makes a store in the scratch directory, and removes it afterwards. It tells {@code progress} often, on any
     * thread, how many operations are done; that may throw to stop the replay.
     */
    public static Outcome of(Trace trace, Setting asked, ScratchDirectory scratch, LongConsumer progress)
            throws IOException {
        Setting setting = asked.fitting(trace.census().longestEntry());
        try (IndexStore store = setting.index().open(scratch.store(), setting.options())) {
            return new Replay(trace, store, setting, progress).run();
        } finally {
            scratch.removeStore();
        }
    }

    private Outcome run() {
        Outcome.Phase load = measure(this::load);
        Outcome.Phase run = measure(() -> Workers.run(players.size(), this::operate, dealer::stop));
        chargeReads(Kind.LOAD);
        countEntries();
        Tallies tallies = new Tallies();
        players.forEach(player -> tallies.add(player.tallies()));
        String backend = store.backend().name().toLowerCase(Locale.ROOT);
        return new Outcome(setting, tallies, load, run, finalEntries, backend, store.backendReason());
    }

    private Outcome.Phase measure(Runnable work) {
        long doneBefore = dealer.dealt();
        IoCounts ioBefore = store.io();
        long start = System.nanoTime();
        work.run();
        store.flush();
        long nanos = System.nanoTime() - start;
        return new Outcome.Phase(dealer.dealt() - doneBefore, nanos, store.io().since(ioBefore));
    }

    private void load() {
        try (InitialLoad load = new InitialLoad(indexes)) {
            play(players.get(0), operation -> operation.kind() == Kind.LOAD, load::add);
            load.commit();
        }
    }

    private void operate(int thread) {
        Player player = players.get(thread);
        play(player, operation -> true, player::apply);
    }

    private void play(Player player, Predicate<Operation> wanted, Consumer<Step> action) {
        dealer.playAll(wanted, step -> {
            // Asking the store costs about as much as a cached operation, so it is done when the kind changes.
            if (step.operation().kind() != current) {
                chargeReads(step.operation().kind());
            }
            player.time(step, action);
        });
    }

    // The store does not say which thread waited for a read.
    private void chargeReads(Kind next) {
        if (players.size() == 1) {
            long reads = store.io().reads();
            players.get(0).tallies().of(current).addReads(reads - chargedReads);
            chargedReads = reads;
            current = next;
        }
    }

    private void countEntries() {
        long done = dealer.dealt();
        for (Index index : indexes) {
            index.scan(new byte[0], null, false, entry -> {
                finalEntries++;
                progress.accept(done);
                return true;
            });
        }
    }
}
