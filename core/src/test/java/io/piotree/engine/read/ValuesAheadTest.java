package io.piotree.engine.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.cipher.Encryption;
import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.io.Disk;
import io.piotree.recovery.Operation.Kind;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.DataReader;
import io.piotree.storage.IoUnit;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.ScanMemory;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ValuesAheadTest {
    static Stream<EntryCursor> failures() {
        return Stream.of(
                () -> {
                    throw new IOException("cause");
                },
                () -> {
                    throw new IllegalStateException("cause");
                },
                () -> {
                    throw new OutOfMemoryError("cause");
                });
    }

    @ParameterizedTest
    @MethodSource("failures")
    void aFailureAheadOfTheScanSkipsNoEntry(EntryCursor failing) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        disk.create("data", 1 << 20);
        DataFile data = new DataFile(
                disk.open("data", Disk.Access.DIRECT),
                new DataHeader(4096, 1, null, false),
                Encryption.NONE,
                new BufferPool(0, 4096),
                4,
                IoUnit.USUAL_BYTES,
                new Counters());
        EntryList entries = new EntryList();
        entries.add(Kind.PUT, new byte[] {1}, new byte[0]);
        EntryCursor first = entries.cursor(0, 1);
        EntryCursor source = () -> {
            Entry entry = first.next();
            return entry != null ? entry : failing.next();
        };
        ValuesAhead scan = new ValuesAhead(
                source, new ValueReader(DataReader.forCallers(data), NodeCache.none()), ScanMemory.UNCOUNTED);

        byte[] zeros = new byte[9000];
        assertThat(scan.read(new OutsideValue(1, 9000, Bytes.checksum(zeros, 0, 9000), 9000)))
                .isEqualTo(zeros);
        assertThat(scan.next().key()).containsExactly(1);
        assertThatThrownBy(scan::next).isInstanceOf(IOException.class).hasMessageContaining("cause");
    }
}
