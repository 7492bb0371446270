package io.piotree.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The order of what reaches each handle around the change. */
@Timeout(60)
class InterimFileTest {
    private static final int BLOCK = 4096;

    private final Handover handover = new Handover(false, new Geometry(BLOCK, BLOCK, BLOCK, true));

    @Test
    void theChangeWaitsForAWriteAndSyncsItBeforeTheSuccessorTakesOne() throws Exception {
        List<String> events = new ArrayList<>();
        Recorder first = new Recorder("first", events);
        first.mayWrite = new CompletableFuture<>();
        InterimFile file = new InterimFile(first, handover);
        FutureTask<Boolean> write = writing(file);
        FutureTask<Boolean> change = new FutureTask<>(() -> {
            file.changeTo(new Recorder("successor", events));
            return true;
        });
        assertThat(Threads.startUntil(new Thread(write), Thread.State.WAITING)).isTrue();
        assertThat(Threads.startUntil(new Thread(change), Thread.State.WAITING)).isTrue();
        first.mayWrite.complete(true);
        assertThat(write.get() && change.get()).isTrue();
        file.write(0, new AlignedBuffer(1), 0, 1);
        file.close();

        assertThat(events)
                .containsExactly("first write", "first sync", "successor write", "successor close", "first close");
    }

    @Test
    void aLostWriteThatTheChangeWasToldOfFailsTheWritersNextSync() throws IOException {
        List<String> events = new ArrayList<>();
        Recorder first = new Recorder("first", events);
        first.failsOneSync = true;
        InterimFile file = new InterimFile(first, handover);

        file.write(0, new AlignedBuffer(1), 0, 1);
        assertThatThrownBy(() -> file.changeTo(new Recorder("successor", events)))
                .hasMessage("lost");
        assertThatThrownBy(file::sync).isInstanceOf(IOException.class).hasMessageContaining("lost");
    }

    @Test
    void aFileThatWasOnlyReadIsNotSynced() throws IOException {
        List<String> events = new ArrayList<>();
        InterimFile file = new InterimFile(new Recorder("first", events), handover);
        file.read(0, new AlignedBuffer(1), 0, 1);
        file.changeTo(new Recorder("successor", events));
        assertThat(events).containsExactly("first read");
    }

    @Test
    void beforeTheChangeAWriteAndASyncDoNotWaitForEachOther() throws Exception {
        List<String> events = new ArrayList<>();
        Recorder first = new Recorder("first", events);
        first.mayWrite = new CompletableFuture<>();
        InterimFile file = new InterimFile(first, handover);
        FutureTask<Boolean> write = writing(file);
        assertThat(Threads.startUntil(new Thread(write), Thread.State.WAITING)).isTrue();
        file.sync();
        first.mayWrite.complete(true);
        assertThat(write.get()).isTrue();
        assertThat(events).containsExactly("first sync", "first write");
    }

    @ParameterizedTest
    @CsvSource({"512, 8192, true", "4096, 8192, true", "8192, 8192, false", "512, 4096, false", "512, 16384, false"})
    void aSuccessorMustTakeEveryRequestThatTheFirstDid(int alignment, int tearUnit, boolean suits) {
        InterimFile file = new InterimFile(new Recorder("first", BLOCK, 8192, List.of()), handover);
        assertThat(file.suits(new Recorder("successor", alignment, tearUnit, List.of())))
                .isEqualTo(suits);
    }

    private static FutureTask<Boolean> writing(DiskFile file) {
        return new FutureTask<>(() -> {
            file.write(0, new AlignedBuffer(1), 0, 1);
            return true;
        });
    }

    private static final class Recorder extends DiskFile {
        private final List<String> events;
        CompletableFuture<Boolean> mayWrite = CompletableFuture.completedFuture(true);
        boolean failsOneSync;

        Recorder(String name, List<String> events) {
            this(name, 1, BLOCK, events);
        }

        Recorder(String name, int alignment, int tearUnit, List<String> events) {
            super(Path.of(name), alignment, tearUnit);
            this.events = events;
        }

        @Override
        protected int transferSome(Direction direction, long position, AlignedBuffer buffer, int offset, int length) {
            mayWrite.join();
            events.add(path() + (direction == Direction.READ ? " read" : " write"));
            return length;
        }

        @Override
        public void sync() throws IOException {
            if (failsOneSync) {
                failsOneSync = false;
                throw new IOException("lost");
            }
            events.add(path() + " sync");
        }

        @Override
        public void close() {
            events.add(path() + " close");
        }

        @Override
        protected Pending start(Direction direction, AlignedBuffer buffer, List<IoBatch.Request> requests) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long size() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void truncate(long size) {
            throw new UnsupportedOperationException();
        }
    }
}
