package io.piotree.engine.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.commit.Health;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PinnedViewTest {
    /** The store may end a reader before its owner has said what to do then. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theActionAtItsEndRunsOnceWheneverItIsGiven(int place) {
        Version version = Version.opened(Catalogue.EMPTY, 0);
        version.pin();
        Health health = new Health(Path.of("store"), false);
        Pins readers = new Pins(new Handles(health), unpinned -> {});
        PinnedView reader = new PinnedView(readers, health, version, "transaction");
        AtomicInteger runs = new AtomicInteger();
        List<Runnable> steps = new ArrayList<>(List.of(readers::endAll, reader::close));
        steps.add(place, () -> reader.whenEnded(runs::incrementAndGet));

        steps.forEach(Runnable::run);
        assertThat(runs).hasValue(1);
    }
}
