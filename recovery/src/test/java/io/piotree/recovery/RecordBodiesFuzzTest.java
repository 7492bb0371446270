package io.piotree.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.piotree.cipher.Encryption;
import io.piotree.fuzz.FuzzTarget;
import io.piotree.io.DamagedFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A checkpoint and the records after it, as if their checksums held, put to the uses that recovery makes of them. */
class RecordBodiesFuzzTest extends FuzzTarget {
    RecordBodiesFuzzTest() {
        super(DamagedFileException.class);
    }

    @Override
    protected List<byte[]> seeds() {
        byte[] key = {1, 2};
        FlushStart flush =
                new FlushStart(900, List.of(new FlushRange(0, key, new byte[] {9}), new FlushRange(1, key, null)));
        Coverage coverage = new Coverage();
        coverage.add(flush);
        LogLayout log = new LogLayout(0, LogSizes.MIN, List.of(new LogLayout.Span(100, 1000, 7)), false);
        Encoder operations = Bodies.redo(List.of(
                Operation.put(0, key, key),
                Operation.delete(1, key),
                new Operation(Operation.Kind.PUT_OUTSIDE, 2, key, new byte[12])));
        return List.of(new Encoder(0)
                .bytes(new Checkpoint(log, log.seal(), coverage, key)
                        .encode(Encryption.NONE)
                        .toArray())
                .number(LogRecord.FLUSH_START)
                .bytes(flush.encode().toArray())
                .number(LogRecord.FLUSH_UNDO)
                .bytes(new UndoImage(4096, key).encode().toArray())
                .number(LogRecord.REDO)
                .bytes(operations.toArray())
                .number(LogRecord.REDO)
                .bytes(LogicalRedo.deleting(List.of(FlushRange.all(0))).encode().toArray())
                .number(LogRecord.REDO)
                .bytes(LogicalRedo.ofTime(7).encode().toArray())
                .number(LogRecord.REDO)
                .bytes(Bodies.redo(List.of(new Operation(Operation.Kind.TAGGED, 1, key, new byte[9])))
                        .toArray())
                .toArray());
    }

    @Override
    protected Map<String, byte[]> forbidden() {
        byte[] key = {1};
        return Map.of(
                "range is backwards",
                after(LogRecord.FLUSH_START, new FlushStart(1, List.of(new FlushRange(0, key, key))).encode()),
                "both operations and ranges",
                after(
                        LogRecord.REDO,
                        LogicalRedo.of(List.of(FlushRange.all(0)), List.of(Operation.delete(0, key)))
                                .encode()),
                "key or value is too long",
                after(LogRecord.REDO, Bodies.redo(List.of(Operation.delete(0, new byte[Operation.MAX_KEY + 1])))),
                "value is too long",
                after(
                        LogRecord.REDO,
                        Bodies.redo(List.of(Operation.put(0, key, new byte[Operation.MAX_LOGGED_VALUE + 1])))),
                "runs past the end",
                after(
                        LogRecord.FLUSH_UNDO,
                        new Encoder(0).number(4096).number(2).number(0)));
    }

    /** A sound checkpoint, and then this record. */
    private static byte[] after(int type, Encoder body) {
        LogLayout log = new LogLayout(0, LogSizes.MIN, List.of(new LogLayout.Span(0, 0, 7)), false);
        return new Encoder(0)
                .bytes(new Checkpoint(log, log, new Coverage(), new byte[0])
                        .encode(Encryption.NONE)
                        .toArray())
                .number(type)
                .bytes(body.toArray())
                .toArray();
    }

    @Override
    protected void decode(byte[] input) throws DamagedFileException {
        Decoder in = Bodies.decoder(input);
        Checkpoint last = Checkpoint.decode(in.nested(in.bytes()), Encryption.NONE);
        checkLayout(last.redoLog());
        checkLayout(last.flushLog());
        byte[] encoded = last.encode(Encryption.NONE).toArray();
        assertThatCode(() -> assertThat(Checkpoint.decode(Bodies.decoder(encoded), Encryption.NONE)
                                .encode(Encryption.NONE)
                                .toArray())
                        .isEqualTo(encoded))
                .doesNotThrowAnyException();

        Coverage coverage = last.coverage().copy();
        while (in.hasMore()) {
            int type = in.number(LogRecord.FLUSH_UNDO);
            byte[] bytes = in.bytes();
            Decoder body = in.nested(bytes);
            switch (type) {
                case LogRecord.FLUSH_START -> add(FlushStart.decode(body), coverage);
                case LogRecord.FLUSH_UNDO ->
                    assertThat(UndoImage.decode(body).bytes()).hasSizeLessThan(bytes.length - 1);
                default -> {
                    LogicalRedo record = LogicalRedo.decode(body);
                    for (FlushRange left : coverage.uncovered(record, 0).ranges()) {
                        assertThat(left.contains(left.tree(), left.low())).isTrue();
                        assertThat(coverage.covers(Operation.delete(left.tree(), left.low()), 0))
                                .isFalse();
                    }
                    for (Operation operation : record.operations()) {
                        assertThat(operation.key()).hasSizeLessThanOrEqualTo(Operation.MAX_KEY);
                        assertThat(operation.tree()).isBetween(0, Operation.MAX_TREE);
                        assertThat(coverage.covers(operation, coverage.highestLsn()))
                                .isFalse();
                    }
                }
            }
        }
        coverage.forgetBefore(last.redoLog().start());
        new Checkpoint(
                        last.redoLog().resumed(4096, LogSizes.MIN),
                        last.flushLog().resumed(512, LogSizes.MAX),
                        coverage,
                        last.state())
                .encode(Encryption.NONE);
    }

    /** Each range has its low end in it, and so covers what was logged for that key before the flush. */
    private static void add(FlushStart flush, Coverage coverage) {
        coverage.add(flush);
        for (FlushRange range : flush.ranges()) {
            assertThat(coverage.covers(Operation.delete(range.tree(), range.low()), flush.lsn() - 1))
                    .isTrue();
        }
    }

    private static void checkLayout(LogLayout log) {
        assertThat(log.capacity()).isPositive();
        assertThat(log.capacity() % LogLayout.GRAIN + log.base() % LogLayout.GRAIN)
                .isZero();
        List<Long> lsns = new ArrayList<>(List.of(log.base()));
        log.spans().forEach(span -> lsns.addAll(List.of(span.start(), span.end())));
        assertThat(lsns).hasSizeGreaterThan(1).isSorted();
    }
}
