package io.piotree.kafka.state;

import io.piotree.Cursor;
import java.util.NoSuchElementException;

/** Entries in order, as of one moment. One user at a time. */
public interface Walk extends AutoCloseable {
    Walk EMPTY = new Walk() {
        @Override
        public boolean next() {
            return false;
        }

        @Override
        public byte[] key() {
            throw new NoSuchElementException();
        }

        @Override
        public byte[] value() {
            throw new NoSuchElementException();
        }

        @Override
        public void close() {}
    };

    boolean next();

    byte[] key();

    byte[] value();

    @Override
    void close();

    static Walk of(Cursor cursor) {
        return new Walk() {
            @Override
            public boolean next() {
                return cursor.next();
            }

            @Override
            public byte[] key() {
                return cursor.key();
            }

            @Override
            public byte[] value() {
                return cursor.value();
            }

            @Override
            public void close() {
                cursor.close();
            }
        };
    }
}
