package io.piotree.flink.checkpoint;

import io.piotree.flink.store.Write;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.flink.runtime.util.NonClosingOutputStreamDecorator;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyFramedInputStream;
import org.xerial.snappy.SnappyFramedOutputStream;

/**
 * A run in a stream, in Snappy's frames, each of which has a checksum. Numbers take seven bits a byte, lowest first.
 *
 * <pre>
 * each write:  u8 kind, number bytes that its key shares with the last, number and the other bytes, number and the
 * value the end:     u8 0, number of writes
 * </pre>
 */
final class RunFile {
    private static final int END = 0;

    private RunFile() {}

    /** It leaves its stream open. */
    static final class Writer implements Closeable {
        private final OutputStream out;

        private byte[] last = Write.NOTHING;
        private long writes;
        private long weight;

        Writer(OutputStream stream) throws IOException {
            out = new SnappyFramedOutputStream(new NonClosingOutputStreamDecorator(stream));
        }

        void add(Write write) throws IOException {
            byte[] key = write.key();
            int shared = Arrays.mismatch(last, key);
            out.write(write.kind().code());
            number(shared);
            number(key.length - shared);
            out.write(key, shared, key.length - shared);
            number(write.value().length);
            out.write(write.value());
            last = key;
            writes++;
            weight += write.weight();
        }

        long weight() {
            return weight;
        }

        void finish() throws IOException {
            out.write(END);
            number(writes);
            out.flush();
        }

        @Override
        public void close() throws IOException {
            out.close();
        }

        private void number(long value) throws IOException {
            for (; value > 0x7f; value >>>= 7) {
                out.write((int) value | 0x80);
            }
            out.write((int) value);
        }
    }

    /** It opens its stream for the first write, and closes it after the last. */
    static final class Reader implements Run {
        private final String name;
        private final SupplierWithException<InputStream, IOException> opener;

        private @Nullable InputStream stream;
        private @Nullable DataInputStream in;
        private boolean isOver;
        private byte[] last = Write.NOTHING;
        private long writes;

        Reader(String name, SupplierWithException<InputStream, IOException> opener) {
            this.name = name;
            this.opener = opener;
        }

        @Override
        public @Nullable Write next() throws IOException {
            try {
                if (in == null && !isOver) {
                    stream = opener.get();
                    in = new DataInputStream(new SnappyFramedInputStream(stream, true));
                }
                return in == null ? null : read(in);
            } catch (IOException e) {
                throw new IOException("Cannot read " + name + ": " + e, e);
            }
        }

        private @Nullable Write read(DataInputStream from) throws IOException {
            int code = from.readUnsignedByte();
            if (code == END) {
                if (number(from) != writes) {
                    throw new IOException("it lacks some of its writes");
                }
                close();
                return null;
            }
            int shared = (int) number(from);
            byte[] key = Arrays.copyOf(last, shared + (int) number(from));
            from.readFully(key, shared, key.length - shared);
            byte[] value = new byte[(int) number(from)];
            from.readFully(value);
            last = key;
            writes++;
            return new Write(Write.Kind.of(code), key, value);
        }

        @Override
        public void close() throws IOException {
            isOver = true;
            Closeable open = in != null ? in : stream;
            in = null;
            stream = null;
            if (open != null) {
                open.close();
            }
        }

        private static long number(DataInputStream from) throws IOException {
            long value = 0;
            for (int shift = 0; ; shift += 7) {
                int next = from.readUnsignedByte();
                value |= (long) (next & 0x7f) << shift;
                if (next <= 0x7f) {
                    return value;
                }
            }
        }
    }
}
