package io.piotree.io.scratch;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Alignment;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Direction;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.Pending;
import java.io.IOException;

/** A file of a {@link ScratchDisk}. A unit is copied to its {@link Changes} before the first write to it. */
final class ScratchFile extends DiskFile {
    private final DiskFile base;
    private final Changes changes;

    ScratchFile(DiskFile base, Changes changes) {
        super(base.path(), base.alignment(), base.tearUnit());
        this.base = base;
        this.changes = changes;
    }

    @Override
    protected int transferSome(Direction direction, long position, AlignedBuffer buffer, int offset, int length)
            throws IOException {
        long unit = Alignment.down(position, Changes.UNIT);
        int part = (int) Math.min(length, unit + Changes.UNIT - position);
        if (direction == Direction.WRITE) {
            synchronized (changes) {
                if (!changes.has(unit) && unit < changes.ownSize()) {
                    copy(unit);
                }
                changes.write(position, buffer.bytes().slice(offset, part));
            }
            return part;
        }
        int present = (int) Math.max(0, Math.min(part, changes.size() - position));
        int own = changes.has(unit) ? 0 : (int) Math.max(0, Math.min(present, changes.ownSize() - position));
        readOwn(position, buffer, offset, own);
        changes.read(position + own, buffer.bytes().slice(offset + own, present - own));
        return present;
    }

    private void copy(long unit) throws IOException {
        int length = (int) Math.min(Changes.UNIT, changes.ownSize() - unit);
        try (AlignedBuffer bytes = new AlignedBuffer(Changes.UNIT)) {
            readOwn(unit, bytes, 0, length);
            changes.write(unit, bytes.bytes().slice(0, length));
        }
    }

    private void readOwn(long position, AlignedBuffer buffer, int offset, int length) throws IOException {
        if (length > 0 && base.readUpTo(position, buffer, offset, Alignment.up(length, alignment())) < length) {
            throw new DamagedFileException(path(), position, "the file ends too soon");
        }
    }

    @Override
    protected Pending start(IoBatch batch) throws IOException {
        IoBatch own = new IoBatch(Direction.READ, batch.buffer());
        for (IoBatch.Request request : batch.requests()) {
            if (batch.direction() == Direction.READ && changes.areUntouched(request.position(), request.length())) {
                own.requests().add(request);
            } else {
                perform(batch.direction(), batch.buffer(), request);
            }
        }
        return base.submit(own);
    }

    @Override
    public long size() {
        return changes.size();
    }

    @Override
    protected void allocate(long from, long to) throws IOException {
        changes.resize(to);
    }

    @Override
    public void truncate(long size) throws IOException {
        changes.resize(size);
    }

    @Override
    public void sync() {}

    @Override
    public long nanoTime() {
        return base.nanoTime();
    }

    /** Ends the changes for all who have the file open. */
    @Override
    public void close() throws IOException {
        try (base) {
            changes.close();
        }
    }
}
