package io.piotree.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cipher.Encryption;
import io.piotree.fuzz.FuzzTarget;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A log's layout and file. A fuzzer cannot guess a header's check, so the input lists frames, and each is sealed here
 * whatever it claims. Raw bytes can then be laid over them.
 */
class LogFramingFuzzTest extends FuzzTarget {
    private static final int RAW = 0;
    private static final int TRUE_FRAME = 1;
    private static final int FALSE_FRAME = 2;

    LogFramingFuzzTest() {
        super(DamagedFileException.class);
    }

    @Override
    protected List<byte[]> seeds() {
        long wrap = LogLayout.GRAIN - 20;
        return List.of(
                seed(List.of(new LogLayout.Span(0, 0, 7)), 0),
                // A false frame whose length is one too many, so that only its body's checksum gives it away.
                start(List.of(new LogLayout.Span(0, 0, 7)))
                        .number(FALSE_FRAME)
                        .number(0)
                        .bytes(new byte[2])
                        .number(LogRecord.REDO)
                        .number(0)
                        .number(3)
                        .toArray(),
                seed(List.of(new LogLayout.Span(wrap, wrap + 19, 7)), wrap),
                seed(List.of(new LogLayout.Span(0, 0, 6), new LogLayout.Span(512, 531, 7)), 512));
    }

    @Override
    protected Map<String, byte[]> forbidden() {
        Encoder syncedPastAGap = start(List.of(new LogLayout.Span(0, 0, 7)));
        syncedPastAGap
                .number(TRUE_FRAME)
                .number(512)
                .bytes(new byte[1])
                .number(LogRecord.REDO)
                .number(0);
        return Map.of(
                "offset 0: a record that had been synced", syncedPastAGap.toArray(),
                "offset 36: a record that had been synced", seed(List.of(new LogLayout.Span(0, 37, 7)), 0),
                "spans are out of order", seed(List.of(new LogLayout.Span(19, 0, 7)), 0),
                "layout is impossible", seed(List.of(new LogLayout.Span(0, 3L * LogLayout.GRAIN, 7)), 0));
    }

    private static Encoder start(List<LogLayout.Span> spans) {
        Encoder out = new Encoder(0);
        new LogLayout(0, LogLayout.GRAIN, spans, false).encode(out);
        return out.number(LogLayout.GRAIN);
    }

    private static byte[] seed(List<LogLayout.Span> spans, long lsn) {
        Encoder out = start(spans);
        out.number(TRUE_FRAME)
                .number(lsn)
                .bytes(new byte[3])
                .number(LogRecord.REDO)
                .number(0);
        out.number(TRUE_FRAME)
                .number(0)
                .bytes(new byte[1])
                .number(LogRecord.PAD)
                .number(19);
        out.number(FALSE_FRAME)
                .number(0)
                .bytes(new byte[2])
                .number(LogRecord.REDO)
                .number(0)
                .number(900);
        return out.number(RAW).number(0).bytes(new byte[] {1, 2}).toArray();
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        Decoder in = Bodies.decoder(input);
        LogLayout layout = LogLayout.decode(in);
        byte[] file = new byte[in.number(2 * LogLayout.GRAIN)];
        for (long lsn = layout.base(); in.hasMore(); ) {
            int kind = in.number(FALSE_FRAME);
            lsn += in.number(4 * LogLayout.GRAIN);
            byte[] body = in.bytes();
            if (kind != RAW) {
                int type = in.number(15);
                int unsynced = in.number(Integer.MAX_VALUE);
                int length = kind == TRUE_FRAME ? body.length : in.number(LogRecord.MAX_BODY);
                byte[] header = new byte[LogRecord.HEADER];
                new LogRecord(type, length, unsynced, LogRecord.checksum(body, 0, body.length))
                        .writeHeader(header, lsn, layout.last().salt());
                lsn = put(header, lsn, layout, file);
            }
            lsn = put(body, lsn, layout, file);
        }

        SimulatedDisk disk = new SimulatedDisk();
        disk.replace("log", file);
        LogReader log = new LogReader(disk.open("log", Disk.Access.DIRECT), layout, Encryption.NONE);
        while (log.next()) {
            if (log.lsn() < layout.start() || log.body().hasMore() != (log.end() > log.lsn() + LogRecord.HEADER)) {
                throw new AssertionError("a record lies from " + log.lsn() + " to " + log.end() + " in " + layout);
            }
            checkFrame(log, layout, file);
        }
        assertThat(log.end())
                .as("the end of what was read")
                .isGreaterThanOrEqualTo(layout.last().end());
    }

    /** A record is one that the file holds whole, under a header that was made for its place. */
    private static void checkFrame(LogReader log, LogLayout layout, byte[] file) {
        byte[] frame = new byte[(int) (log.end() - log.lsn())];
        for (int i = 0; i < frame.length; i++) {
            frame[i] = file[(int) layout.offsetOf(log.lsn() + i)];
        }
        byte[] body = Arrays.copyOfRange(frame, LogRecord.HEADER, frame.length);
        assertThat(layout.spans())
                .anySatisfy(span -> assertThat(LogRecord.readHeader(frame, log.lsn(), span.salt()))
                        .isNotNull()
                        .extracting(LogRecord::type, LogRecord::length, LogRecord::bodyChecksum)
                        .containsExactly(log.type(), body.length, LogRecord.checksum(body, 0, body.length)));
        assertThat(log.type()).isNotEqualTo(LogRecord.PAD);
    }

    private static long put(byte[] bytes, long lsn, LogLayout layout, byte[] file) {
        for (int i = 0; i < bytes.length; i++) {
            long offset = layout.offsetOf(lsn + i);
            if (offset < file.length) {
                file[(int) offset] = bytes[i];
            }
        }
        return lsn + bytes.length;
    }
}
