package io.piotree.jmh.measure;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Contenders take short turns, so that a slow spell of the machine falls on all of them alike. */
public final class Race {
    private static final long LONGEST_TURN = 500_000_000;

    private final List<Contender> contenders;
    private final long nanos;
    private final long turn;

    /** Each contender will be timed for this many seconds in all. */
    public Race(List<Contender> contenders, double seconds) {
        this(contenders, seconds, 2);
    }

    /** The same, in at least so many turns. */
    public Race(List<Contender> contenders, double seconds, int turns) {
        this.contenders = List.copyOf(contenders);
        nanos = Math.max(2L * turns, (long) (seconds * 1e9));
        turn = Math.min(LONGEST_TURN, nanos / turns);
    }

    /** A race of one repeated step for each entrant, warmed up. */
    public static <T> Race warm(List<T> entrants, Function<T, Step> step, double seconds, int turns) {
        Race race =
                new Race(entrants.stream().map(step).map(Contender::repeating).toList(), seconds, turns);
        race.warmUp();
        return race;
    }

    /** Runs each for half the time, uncounted. */
    public void warmUp() {
        for (Contender contender : contenders) {
            contender.runFor(nanos / 2);
        }
    }

    /** The sum of each contender's turns, in their order. One whose steps outlast a turn gets fewer turns. */
    public List<Tally> run() {
        List<Tally> sums = new ArrayList<>(Collections.nCopies(contenders.size(), Tally.NONE));
        for (long due = turn; due < nanos + turn / 2; due += turn) {
            for (int i = 0; i < sums.size(); i++) {
                if (sums.get(i).nanos() < due - turn / 2) {
                    sums.set(i, sums.get(i).plus(contenders.get(i).runFor(turn)));
                }
            }
        }
        return sums;
    }
}
