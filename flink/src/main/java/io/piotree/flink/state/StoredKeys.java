package io.piotree.flink.state;

import io.piotree.Cursor;
import java.util.stream.Stream;

/** A cursor's keys as a stream, which closes it. */
public final class StoredKeys {
    private StoredKeys() {}

    public static Stream<byte[]> of(Cursor cursor) {
        return Stream.iterate(cursor.next(), more -> more, more -> cursor.next())
                .map(more -> cursor.key())
                .onClose(cursor::close);
    }
}
