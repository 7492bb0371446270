package io.piotree.io.local;

import static java.util.Objects.requireNonNull;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.NoSpaceException;
import io.piotree.io.Pending;
import io.piotree.io.os.Abi;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Linux;
import io.piotree.io.os.Uses;
import io.piotree.io.queue.KernelBatch;
import io.piotree.io.queue.Polling;
import io.piotree.io.queue.QueuePool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A Linux file descriptor. Batches and polled reads go through a kernel queue whenever one can be had; all else is a
 * plain system call.
 */
final class NativeFile extends DiskFile {
    private static final int AT_EMPTY_PATH = 0x1000;
    private static final int SEEK_END = 2;
    private static final int STATX_DIOALIGN = 0x2000;
    private static final int STATX_BYTES = 256;
    private static final int STX_DIO_MEM_ALIGN = 152;
    private static final int STX_DIO_OFFSET_ALIGN = 156;

    private final Abi abi;
    private final int descriptor;
    private final BackendProbe backend;
    private final @Nullable MappedWindow window;
    private final Uses uses;

    private NativeFile(
            Path path,
            Abi abi,
            int descriptor,
            int alignment,
            int tearUnit,
            boolean mapped,
            BackendProbe backend,
            Runnable whenClosed) {
        super(path, alignment, tearUnit);
        this.abi = abi;
        this.descriptor = descriptor;
        this.backend = backend;
        this.window = mapped ? new MappedWindow(abi, descriptor, this) : null;
        this.uses = new Uses(() -> {
            Linux.close(abi, descriptor);
            whenClosed.run();
        });
    }

    static NativeFile open(
            Path path,
            Disk.Access access,
            boolean readOnly,
            Geometry geometry,
            BackendProbe backend,
            Runnable whenClosed)
            throws IOException {
        boolean direct = access == Disk.Access.DIRECT;
        Abi abi = Jna.load();
        long result = Linux.open(abi, path, (readOnly ? Linux.O_RDONLY : Linux.O_RDWR) | (direct ? abi.oDirect() : 0));
        if (direct && result == -Linux.EINVAL) {
            throw new IOException("the file system refuses O_DIRECT");
        }
        int descriptor = (int) Linux.check(result, "opening " + path);
        try {
            int alignment = direct ? directAlignment(abi, descriptor, geometry) : 1;
            int tearUnit = geometry.tearUnit(direct, alignment);
            return new NativeFile(
                    path, abi, descriptor, alignment, tearUnit, access == Disk.Access.MAPPED, backend, whenClosed);
        } catch (IOException | RuntimeException | Error e) {
            Linux.close(abi, descriptor);
            whenClosed.run();
            throw e;
        }
    }

    private static int directAlignment(Abi abi, int descriptor, Geometry geometry) throws IOException {
        // The zero after the structure serves as the empty path.
        try (AlignedBuffer statx = new AlignedBuffer(STATX_BYTES + 1)) {
            long address = statx.address();
            long result = Linux.call(
                    abi.statx(), descriptor, address + STATX_BYTES, AT_EMPTY_PATH, STATX_DIOALIGN, address, 0);
            if (Linux.isShortage(result)) {
                throw Linux.failure(result, "statx");
            }
            ByteBuffer fields = statx.bytes();
            boolean known =
                    result == 0 && (fields.getInt(0) & STATX_DIOALIGN) != 0 && fields.getInt(STX_DIO_OFFSET_ALIGN) > 0;
            return known
                    ? Math.max(fields.getInt(STX_DIO_MEM_ALIGN), fields.getInt(STX_DIO_OFFSET_ALIGN))
                    : geometry.safeAlignment();
        }
    }

    /** Reads the first block through one of these queues, with no second try, and compares it with a plain read. */
    void probe(QueuePool queues) throws IOException {
        int block = alignment();
        try (AlignedBuffer buffer = new AlignedBuffer(2 * block)) {
            int expected = (int) check(call(abi.pread(), buffer.address() + block, block, 0), "reading ");
            queues.requireQueue();
            KernelBatch batch = enqueue(queues, oneRead(0, buffer, 0, block));
            long read = Linux.check(batch == null ? -Linux.EAGAIN : batch.finish()[0], "a read through it");
            if (read != expected
                    || !buffer.bytes().slice(0, expected).equals(buffer.bytes().slice(block, expected))) {
                throw new IOException("a read through it gave the wrong bytes");
            }
        }
    }

    @Override
    protected int transferSome(Direction direction, long position, AlignedBuffer buffer, int offset, int length)
            throws IOException {
        boolean read = direction == Direction.READ;
        long result;
        if (read) {
            result = isDirect()
                    ? readDirectly(position, buffer, offset, length)
                    : call(abi.pread(), buffer.address() + offset, length, position);
        } else if (window == null) {
            result = call(abi.pwrite(), buffer.address() + offset, length, position);
        } else {
            int copied = window.write(position, buffer.bytes(), offset, length);
            result = copied > 0
                    ? copied
                    : call(
                            abi.pwrite(),
                            buffer.address() + offset,
                            MappedWindow.plainLength(position, length),
                            position);
        }
        if (result < 0) {
            throw failure(result, (read ? "reading " : "writing ") + path() + " at offset " + position);
        }
        return (int) result;
    }

    // Only a queued read can be polled for. If that gives nothing, the plain call's result is final.
    private long readDirectly(long position, AlignedBuffer buffer, int offset, int length) throws IOException {
        QueuePool queues = backend.queues();
        boolean spin = Polling.SHARED.enter();
        try {
            KernelBatch batch = spin && queues != null && !backend.handsOver()
                    ? enqueue(queues, oneRead(position, buffer, offset, length))
                    : null;
            if (batch != null) {
                batch.poll(Polling.SHARED);
                int read = batch.finish()[0];
                if (read > 0) {
                    return read;
                }
            }
            return call(abi.pread(), buffer.address() + offset, length, position);
        } finally {
            Polling.SHARED.leave();
        }
    }

    private static IoBatch oneRead(long position, AlignedBuffer buffer, int offset, int length) {
        return new IoBatch(Direction.READ, buffer, List.of(new IoBatch.Request(position, offset, length)));
    }

    @Override
    protected Pending start(IoBatch io) throws IOException {
        if (isDirect()) {
            backend.retryIfDue(this);
        }
        QueuePool queues = backend.queues();
        // Made first, since nothing may fail once the kernel has the requests.
        CheckedBatch checked = new CheckedBatch(io);
        checked.batch = queues == null ? null : enqueue(queues, io);
        return checked.batch == null ? new ThreadedBatch(this, io).start() : checked;
    }

    /** Returns null if no queue can be had. A batch keeps the descriptor and the buffer until it has ended. */
    private @Nullable KernelBatch enqueue(QueuePool queues, IoBatch io) throws IOException {
        AlignedBuffer buffer = io.buffer();
        KernelBatch.Work work = new KernelBatch.Work(descriptor, io, () -> {
            buffer.leave();
            uses.leave();
        });
        enter();
        try {
            buffer.enter();
        } catch (ClosedChannelException e) {
            uses.leave();
            throw e;
        }
        KernelBatch batch = null;
        try {
            batch = queues.start(work);
            return batch;
        } finally {
            if (batch == null) {
                work.whenEnded().run();
            }
        }
    }

    @Override
    public long size() throws IOException {
        return check(call(abi.lseek(), 0, SEEK_END, 0), "measuring ");
    }

    @Override
    protected void allocate(long from, long to) throws IOException {
        long result = call(abi.fallocate(), 0, from, to - from);
        if (result != -Linux.EOPNOTSUPP) {
            check(result, "growing ");
        }
        // The first write to a block that was only reserved changes metadata, which doubles the cost of a small sync.
        if (result != 0 || (!isDirect() && window == null)) {
            super.allocate(from, to);
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        if (window != null) {
            window.unmap();
        }
        check(call(abi.ftruncate(), size, 0, 0), "truncating ");
    }

    @Override
    public void sync() throws IOException {
        if (window != null) {
            window.releaseFilledPages();
        }
        check(call(abi.fdatasync(), 0, 0, 0), "syncing ");
    }

    @Override
    public void close() {
        if (window != null) {
            window.close();
        }
        uses.close();
    }

    private long call(int number, long a, long b, long c) throws IOException {
        enter();
        try {
            return Linux.call(number, descriptor, a, b, c);
        } finally {
            uses.leave();
        }
    }

    private long check(long result, String doing) throws IOException {
        if (result < 0) {
            throw failure(result, doing + path());
        }
        return result;
    }

    private IOException failure(long result, String what) {
        return result == -Linux.ENOSPC || result == -Linux.EDQUOT
                ? new NoSpaceException(path())
                : Linux.failure(result, what);
    }

    private void enter() throws ClosedChannelException {
        if (!uses.tryEnter()) {
            throw new ClosedChannelException();
        }
    }

    /**
     * A queued request can be refused, cut short, or cancelled because its queue has failed or its thread has
     * ended. Each such request is made again as a plain call, whose result is final.
     */
    private final class CheckedBatch implements Pending {
        private final ReentrantLock lock = new ReentrantLock();
        private final IoBatch io;
        // Set before anyone can await it.
        private @Nullable KernelBatch batch;
        // Both guarded by lock.
        private boolean checked;
        private @Nullable IOException failure;

        CheckedBatch(IoBatch io) {
            this.io = io;
        }

        @Override
        public void await() throws IOException {
            lock.lock();
            try {
                if (!checked) {
                    failure = finish();
                    checked = true;
                }
                if (failure != null) {
                    throw failure;
                }
            } finally {
                lock.unlock();
            }
        }

        private int[] awaitReads(KernelBatch started) {
            boolean spin = Polling.SHARED.enter();
            try {
                if (spin && io.requests().size() <= Polling.MAX_REQUESTS) {
                    started.poll(Polling.SHARED);
                }
                return started.finish();
            } finally {
                Polling.SHARED.leave();
            }
        }

        private @Nullable IOException finish() {
            try {
                KernelBatch started = requireNonNull(batch);
                int[] results = io.direction() == Direction.READ ? awaitReads(started) : started.finish();
                for (int i = 0; i < results.length; i++) {
                    if (results[i] != io.requests().get(i).length()) {
                        perform(io.direction(), io.buffer(), io.requests().get(i));
                    }
                }
                return null;
            } catch (IOException e) {
                return e;
            }
        }
    }
}
