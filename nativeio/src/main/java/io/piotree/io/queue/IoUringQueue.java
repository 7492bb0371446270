package io.piotree.io.queue;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.os.Abi;
import io.piotree.io.os.Linux;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.locks.LockSupport;

/** An io_uring, driven through its shared rings. The layouts are those of {@code linux/io_uring.h}. */
public final class IoUringQueue implements KernelQueue {
    public static final byte OP_READ = 22;
    public static final byte OP_WRITE = 23;

    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    // struct io_uring_params
    private static final int PARAMS_BYTES = 120;
    private static final int SQ_ENTRIES = 0;
    private static final int CQ_ENTRIES = 4;
    private static final int FEATURES = 20;
    private static final int SQ_HEAD = 40;
    private static final int SQ_TAIL = 44;
    private static final int SQ_ARRAY = 64;
    private static final int CQ_HEAD = 80;
    private static final int CQ_TAIL = 84;
    private static final int CQ_CQES = 100;

    private static final int SQE_BYTES = 64;
    private static final int CQE_BYTES = 16;
    private static final int FEAT_SINGLE_MMAP = 1;
    private static final long OFF_SQES = 0x10000000L;
    private static final int ENTER_GETEVENTS = 1;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED_POPULATE = 0x8001;

    private final Abi abi = Abi.current();
    private final int ring;
    private final ByteBuffer rings;
    private final ByteBuffer entries;
    private final int sqHead;
    private final int sqTail;
    private final int sqMask;
    private final int cqHead;
    private final int cqTail;
    private final int cqMask;
    private final int cqes;
    private boolean closed;

    public IoUringQueue() throws IOException {
        ByteBuffer params = ByteBuffer.allocate(PARAMS_BYTES).order(ByteOrder.nativeOrder());
        try (AlignedBuffer setup = new AlignedBuffer(PARAMS_BYTES)) {
            ring = (int) Linux.check(Linux.call(Abi.IO_URING_SETUP, DEPTH, setup.address(), 0, 0), "io_uring_setup");
            setup.get(0, params.array());
        }
        int sqSize = params.getInt(SQ_ENTRIES);
        int cqSize = params.getInt(CQ_ENTRIES);
        int sqArray = params.getInt(SQ_ARRAY);
        sqHead = params.getInt(SQ_HEAD);
        sqTail = params.getInt(SQ_TAIL);
        sqMask = sqSize - 1;
        cqHead = params.getInt(CQ_HEAD);
        cqTail = params.getInt(CQ_TAIL);
        cqMask = cqSize - 1;
        cqes = params.getInt(CQ_CQES);
        ByteBuffer mapped = null;
        try {
            if ((params.getInt(FEATURES) & FEAT_SINGLE_MMAP) == 0) {
                throw new IOException("the kernel's io_uring is too old");
            }
            Linux.check(enter(0, 0, 0), "io_uring_enter");
            mapped = map(0, Math.max(sqArray + sqSize * Integer.BYTES, cqes + cqSize * CQE_BYTES));
            entries = map(OFF_SQES, sqSize * SQE_BYTES);
        } catch (IOException | RuntimeException | Error e) {
            if (mapped != null) {
                unmap(mapped);
            }
            Linux.close(abi, ring);
            throw e;
        }
        rings = mapped;
        for (int i = 0; i < sqSize; i++) {
            rings.putInt(sqArray + i * Integer.BYTES, i);
        }
    }

    private ByteBuffer map(long offset, int length) throws IOException {
        long address = Linux.call(abi.mmap(), 0, length, PROT_READ_WRITE, MAP_SHARED_POPULATE, ring, offset);
        return Linux.view(Linux.check(address, "mapping an io_uring"), length);
    }

    private void unmap(ByteBuffer mapped) {
        Linux.call(abi.munmap(), Linux.addressOf(mapped), mapped.capacity(), 0, 0);
    }

    private long enter(int toSubmit, int toAwait, int flags) {
        return Linux.call(Abi.IO_URING_ENTER, ring, toSubmit, toAwait, flags, 0, 0);
    }

    @Override
    public void prepare(
            int slot, int tag, Direction direction, int descriptor, long position, long address, int length) {
        // struct io_uring_sqe. The fields not set here are never anything but zero.
        int at = ((rings.getInt(sqTail) + slot) & sqMask) * SQE_BYTES;
        entries.put(at, direction == Direction.READ ? OP_READ : OP_WRITE);
        entries.putInt(at + 4, descriptor);
        entries.putLong(at + 8, position);
        entries.putLong(at + 16, address);
        entries.putInt(at + 24, length);
        entries.putLong(at + 32, tag);
    }

    @Override
    public int submit(int count) {
        int first = rings.getInt(sqTail);
        INT.setRelease(rings, sqTail, first + count);
        // The last two arguments are read only by a call that waits, and each one lengthens a lone read.
        long result = Linux.call(Abi.IO_URING_ENTER, ring, count, 0, 0);
        // The kernel reads the ring only inside that call, so what it left can be taken back.
        int head = (int) INT.getAcquire(rings, sqHead);
        INT.setRelease(rings, sqTail, head);
        return head == first && result < 0 ? (int) result : head - first;
    }

    @Override
    public boolean hasEnded(int count) {
        return (int) INT.getAcquire(rings, cqTail) - rings.getInt(cqHead) >= count;
    }

    @Override
    public void reap(int count, int[] results) throws IOException {
        int head = rings.getInt(cqHead);
        // A signal can end the wait early with no error, so only the ring tells what has completed.
        while (!hasEnded(count)) {
            Linux.check(enter(0, count, ENTER_GETEVENTS), "io_uring_enter");
        }
        for (int i = 0; i < count; i++) {
            int at = cqes + ((head + i) & cqMask) * CQE_BYTES;
            results[(int) rings.getLong(at)] = rings.getInt(at + 8);
        }
        INT.setRelease(rings, cqHead, head + count);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        // Closing a ring does not wait for its requests. Each that was taken gives one completion, even if the ring is
        // never entered again.
        while ((int) INT.getAcquire(rings, cqTail) != (int) INT.getAcquire(rings, sqHead)) {
            LockSupport.parkNanos(RETRY_NANOS);
        }
        closed = true;
        unmap(entries);
        unmap(rings);
        Linux.close(abi, ring);
    }
}
