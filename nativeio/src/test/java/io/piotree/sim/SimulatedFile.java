package io.piotree.sim;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.NoSpaceException;
import io.piotree.io.Pending;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** An open file of a simulated disk. A batch is carried out as late as it can be: when it is awaited. */
final class SimulatedFile extends DiskFile {
    private final SimulatedDisk disk;
    private final String name;
    private final Inode inode;
    private volatile boolean closed;

    SimulatedFile(SimulatedDisk disk, String name, Inode inode, int alignment, int tearUnit) {
        super(disk.directory().resolve(name), alignment, tearUnit);
        this.disk = disk;
        this.name = name;
        this.inode = inode;
    }

    @Override
    protected int transferSome(Direction direction, long position, AlignedBuffer buffer, int offset, int length)
            throws IOException {
        Fault fault = before(direction == Direction.READ ? Io.Type.READ : Io.Type.WRITE);
        synchronized (disk) {
            boolean cutShort = fault == Fault.SHORT || fault == Fault.EIO || fault == Fault.ENOSPC;
            int count = cutShort ? alignment() * (1 + disk.random().nextInt(length / alignment())) : length;
            int moved;
            if (direction == Direction.READ) {
                moved = read(position, buffer.bytes().slice(offset, count), fault);
            } else {
                byte[] bytes = new byte[count];
                buffer.get(offset, bytes);
                moved = write(position, bytes, fault);
            }
            if (fault == Fault.EIO || (direction == Direction.READ && disk.isUnreadable(name, position, count))) {
                throw new IOException("simulated I/O error on " + path());
            }
            return moved;
        }
    }

    private int read(long position, ByteBuffer memory, Fault fault) {
        int count = inode.read(position, memory);
        disk.countRead(count);
        if (fault == Fault.FLIP) {
            flipABit(memory);
        }
        return count;
    }

    private int write(long position, byte[] bytes, Fault fault) throws IOException {
        if (position + bytes.length > inode.size()) {
            throw new AssertionError("a write to " + name + " at " + position + " had no room set aside for it");
        }
        if (fault == Fault.FLIP) {
            flipABit(ByteBuffer.wrap(bytes));
        }
        if (fault == Fault.MISDIRECTED) {
            long elsewhere = position + (disk.random().nextInt(17) - 8L) * tearUnit();
            inode.write(Math.max(0, Math.min(elsewhere, inode.size() - bytes.length)), bytes);
        } else if (fault != Fault.LOST) {
            inode.write(position, bytes);
        }
        if (fault == Fault.ENOSPC) {
            throw new NoSpaceException(path());
        }
        return bytes.length;
    }

    private void flipABit(ByteBuffer bytes) {
        int at = disk.random().nextInt(bytes.capacity());
        bytes.put(at, (byte) (bytes.get(at) ^ (1 << disk.random().nextInt(8))));
    }

    @Override
    protected Pending start(IoBatch batch) throws IOException {
        checkOpen();
        disk.beforeSubmit.run();
        if (batch.direction() == Direction.WRITE) {
            synchronized (disk) {
                for (IoBatch.Request request : batch.requests()) {
                    byte[] bytes = new byte[request.length()];
                    batch.buffer().get(request.offset(), bytes);
                    inode.submitted(request.position(), bytes);
                }
            }
        }
        return new Batch(batch.direction(), batch.buffer(), batch.requests());
    }

    @Override
    public long nanoTime() {
        return disk.nanoTime;
    }

    @Override
    public long size() throws IOException {
        checkOpen();
        synchronized (disk) {
            return inode.size();
        }
    }

    @Override
    protected void allocate(long from, long to) throws IOException {
        Fault fault = before(Io.Type.RESIZE);
        synchronized (disk) {
            if (fault == Fault.ENOSPC || !disk.hasRoomFor(to - from)) {
                throw new NoSpaceException(path());
            }
            resize(to, fault);
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        Fault fault = before(Io.Type.RESIZE);
        synchronized (disk) {
            resize(size, fault);
        }
    }

    private void resize(long size, Fault fault) throws IOException {
        if (fault == Fault.EIO) {
            throw new IOException("simulated I/O error resizing " + path());
        }
        inode.resize(size);
    }

    @Override
    public void sync() throws IOException {
        Fault fault = before(Io.Type.SYNC);
        synchronized (disk) {
            if (fault == Fault.EIO || fault == Fault.ENOSPC) {
                inode.failSync(disk.random());
                throw fault == Fault.EIO ? new IOException("simulated failed sync") : new NoSpaceException(path());
            }
            inode.sync();
        }
    }

    @Override
    public void close() {
        synchronized (disk) {
            if (!closed) {
                closed = true;
                disk.fileClosed();
            }
        }
    }

    private Fault before(Io.Type type) throws IOException {
        checkOpen();
        return disk.before(type, name);
    }

    private void checkOpen() throws ClosedChannelException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }

    private final class Batch implements Pending {
        private final Direction direction;
        private final AlignedBuffer buffer;
        private final Deque<IoBatch.Request> left;
        private IOException failure;

        Batch(Direction direction, AlignedBuffer buffer, List<IoBatch.Request> requests) {
            this.direction = direction;
            this.buffer = buffer;
            this.left = new ArrayDeque<>(requests);
        }

        @Override
        public synchronized void await() throws IOException {
            while (!left.isEmpty()) {
                IoBatch.Request request = left.removeLast();
                try {
                    perform(direction, buffer, request);
                } catch (IOException e) {
                    failure = failure == null ? e : failure;
                }
                if (direction == Direction.WRITE) {
                    synchronized (disk) {
                        inode.awaited(request.position());
                    }
                }
            }
            if (failure != null) {
                throw failure;
            }
        }
    }
}
