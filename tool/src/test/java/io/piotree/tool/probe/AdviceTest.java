package io.piotree.tool.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.io.Backend;
import io.piotree.io.BackendChoice;
import io.piotree.tool.probe.Trial.Method;
import io.piotree.tool.probe.Trial.Operation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is made of the rates of devices that are only formulas. */
class AdviceTest {
    private static final Plan PLAN = new Plan(
            0, 0, List.of(4 << 10, 64 << 10, 256 << 10, 1 << 20), List.of(), List.of(1, 4, 16, 64, 256), null, false);

    @ParameterizedTest
    @CsvSource({
        "16, 16,  600, 16,  4 << 10",
        "16,  4,  200, 16, 64 << 10",
        " 4, 64, 2000, 64, 64 << 10",
        " 1,  1,  400,  1, 64 << 10",
        " 4,  4, 9000,  4, 256 << 10"
    })
    void theOptionsAreTheLeastThatSaturateTheDevice(
            int readChannels, int writeChannels, int mibPerSecond, String pioMax, String ioUnit) {
        List<Advice> advice = Advice.from(device(readChannels, writeChannels, mibPerSecond, true));

        assertThat(advice).extracting(Advice::value).containsExactly(pioMax, ioUnit, "Durability.SYNC");
    }

    @Test
    void thePageCachesRatesGiveNone() {
        Report report = device(4, 4, 100, false);

        assertThat(Advice.from(report)).isEmpty();
    }

    @Test
    void aStallInOneTurnLeavesTheRateAlone() throws IOException {
        Trial trial = new Trial(Method.SWEEP, Operation.READ, 4096, 1, 1);
        List<Double> nanos = new ArrayList<>(List.of(1e6, 1e9, 2e6, 0.5e6, 1e6));
        Turn turn = allowed -> Turn.Sample.ofNanosPerRequest(nanos.remove(0));

        assertThat(Rounds.run(Map.of(trial, turn), 5, 0, Long.MAX_VALUE, stage -> {}))
                .containsExactly(new Rate(trial, 1000, 1, 2000, OptionalDouble.empty()));
    }

    @Test
    void aDeviceTooSlowForTheTimeGetsOneRound() throws IOException {
        List<String> stages = new ArrayList<>();
        Trial trial = new Trial(Method.SWEEP, Operation.READ, 4096, 1, 1);

        Rounds.run(Map.of(trial, allowed -> Turn.Sample.ofNanosPerRequest(1)), 5, 0, 0, stages::add);

        assertThat(stages).containsExactly("round 1 of 5");
    }

    /** Each channel serves 10,000 requests a second, until the bus is full. */
    private static Report device(int readChannels, int writeChannels, int mibPerSecond, boolean direct) {
        List<Rate> rates = new ArrayList<>();
        for (Trial trial : Sweep.trials(PLAN, 512)) {
            int channels = trial.operation() == Operation.READ ? readChannels : writeChannels;
            double rate =
                    Math.min(1e4 * Math.min(channels, trial.depth()), mibPerSecond * 1048576.0 / trial.blockBytes());
            rates.add(new Rate(trial, rate, rate, rate, OptionalDouble.empty()));
        }
        rates.add(new Rate(new Trial(Method.SYNCED, Operation.WRITE, 4096, 1, 1), 1, 1, 1, OptionalDouble.empty()));
        return new Report(Path.of("d"), "ext4", new BackendChoice(Backend.AIO, ""), direct, 0, rates);
    }
}
