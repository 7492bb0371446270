package io.piotree.io.os;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Pages straight from the kernel, which has them back the moment that they are freed. Those whose owner is collected
 * first are freed by a later allocation: a cleaner's thread would keep this class's loader alive.
 */
public final class MappedPages extends PhantomReference<Object> implements Pages {
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;

    private static final ReferenceQueue<Object> ABANDONED = new ReferenceQueue<>();

    /** A reference that nothing refers to is never queued. */
    static final Set<MappedPages> MAPPED = ConcurrentHashMap.newKeySet();

    /** Likewise, those that nobody frees. Their owners give the memory back, and keep only the addresses. */
    private static final Set<MappedPages> LINGERING = ConcurrentHashMap.newKeySet();

    private final Abi abi;
    private final long address;
    private final ByteBuffer bytes;

    private MappedPages(Object owner, Abi abi, long address, int length) {
        super(owner, ABANDONED);
        this.abi = abi;
        this.address = address;
        this.bytes = Linux.view(address, length);
    }

    public static Pages take(Abi abi, int length, Object owner) {
        MappedPages pages = new MappedPages(owner, abi, map(abi, length), length);
        MAPPED.add(pages);
        return pages;
    }

    /** Pages that stay mapped for as long as the result can be reached. */
    static ByteBuffer forAsLongAsReachable(Abi abi, int length) {
        long address = map(abi, length);
        ByteBuffer owner = Linux.view(address, length);
        LINGERING.add(new MappedPages(owner, abi, address, length));
        return owner;
    }

    private static long map(Abi abi, int length) {
        for (Reference<?> lost = ABANDONED.poll(); lost != null; lost = ABANDONED.poll()) {
            ((MappedPages) lost).free();
        }
        long address = Linux.call(abi.mmap(), 0, length, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
        if (address < 0) {
            throw new OutOfMemoryError("mapping a buffer of " + length + " bytes: " + Linux.describe(address));
        }
        return address;
    }

    @Override
    public ByteBuffer bytes() {
        return bytes;
    }

    @Override
    public void free() {
        if (MAPPED.remove(this) || LINGERING.remove(this)) {
            Linux.call(abi.munmap(), address, bytes.capacity(), 0, 0);
        }
    }
}
