package io.piotree;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What one writer's trees held after each of its calls, and when those ran, by a clock that all threads share. */
final class Timeline {
    private record Call(long begun, long returned, Contents left) {}

    private final List<Call> calls = new ArrayList<>();

    Timeline(Contents first) {
        add(0, 0, first);
    }

    void add(long begun, long returned, Contents left) {
        calls.add(new Call(begun, returned, left));
    }

    /** Whether there is one moment in this time at which every writer's trees may have held what was found in them. */
    static boolean agree(List<Timeline> timelines, List<Contents> found, long from, long to) {
        return LongStream.iterate(to, moment -> moment >= from, moment -> moment - 1)
                .anyMatch(moment -> IntStream.range(0, timelines.size())
                        .allMatch(writer -> timelines.get(writer).mayHold(found.get(writer), moment)));
    }

    private boolean mayHold(Contents found, long moment) {
        for (int i = 0; i < calls.size() && calls.get(i).begun <= moment; i++) {
            boolean replaced = i + 1 < calls.size() && calls.get(i + 1).returned <= moment;
            if (!replaced && calls.get(i).left.sameAs(found)) {
                return true;
            }
        }
        return false;
    }
}
