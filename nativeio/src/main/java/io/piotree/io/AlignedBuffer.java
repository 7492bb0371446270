package io.piotree.io;

import io.piotree.io.os.Abi;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Linux;
import io.piotree.io.os.MappedPages;
import io.piotree.io.os.Pages;
import io.piotree.io.os.RecycledPages;
import io.piotree.io.os.Uses;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * Zeroed memory off the heap that starts on a page. Closing gives it back as soon as the copies and the I/O under way
 * have ended, and any later use throws, so no misuse can touch memory that is no longer its own. One that is never
 * closed is freed some time after it is collected. Safe across threads that keep to different ranges.
 */
public final class AlignedBuffer implements AutoCloseable {
    private static final int HUGE_PAGE = 2 << 20;
    private static final int MADV_HUGEPAGE = 14;

    private final ByteBuffer bytes;
    private final Uses uses;
    private final @Nullable Abi mappedBy;
    // Found on first use, since only the native backends need JNA. A race stores the same value twice.
    private volatile long address;

    public AlignedBuffer(int capacity) {
        this(capacity, Pages.SIZE);
    }

    private AlignedBuffer(int capacity, int unit) {
        int length = Alignment.up(Math.max(1, capacity), unit) + unit - Pages.SIZE;
        Abi abi = Jna.loadedAbi();
        Pages pages = abi == null ? RecycledPages.take(length) : MappedPages.take(abi, length, this);
        mappedBy = abi;
        uses = new Uses(pages::free);
        bytes = pages.bytes().alignedSlice(unit).slice(0, capacity).order(ByteOrder.nativeOrder());
    }

    /** Of at least that capacity. It has ordinary pages if the kernel refuses the advice. */
    public static AlignedBuffer inHugePages(int capacity) throws IOException {
        AlignedBuffer buffer = new AlignedBuffer(Alignment.up(capacity, HUGE_PAGE), HUGE_PAGE);
        Linux.call(Abi.current().madvise(), buffer.address(), buffer.capacity(), MADV_HUGEPAGE, 0);
        return buffer;
    }

    public int capacity() {
        return bytes.capacity();
    }

    public void get(int offset, byte[] into) {
        get(offset, into, 0, into.length);
    }

    public void get(int offset, byte[] into, int start, int length) {
        enterToCopy();
        try {
            bytes.get(offset, into, start, length);
        } finally {
            leave();
        }
    }

    public void put(int offset, byte[] from) {
        put(offset, from, 0, from.length);
    }

    public void put(int offset, byte[] from, int start, int length) {
        enterToCopy();
        try {
            bytes.put(offset, from, start, length);
        } finally {
            leave();
        }
    }

    /** Has the system take the pages from this one on until they are next used. Returns whether it has. */
    public boolean giveBackFrom(int offset) {
        if (mappedBy == null || !uses.tryEnter()) {
            return false;
        }
        try {
            return Linux.call(mappedBy.madvise(), address() + offset, capacity() - offset, Linux.MADV_DONTNEED, 0) == 0;
        } finally {
            leave();
        }
    }

    @Override
    public void close() {
        uses.close();
    }

    /** Keeps the memory for I/O until {@link #leave}. A buffer is closed with its file, and is refused as that is. */
    public void enter() throws ClosedChannelException {
        if (!uses.tryEnter()) {
            throw new ClosedChannelException();
        }
    }

    public void leave() {
        try {
            uses.leave();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** In native byte order. Only for one who has entered, or who will be the one to close it. */
    public ByteBuffer bytes() {
        return bytes;
    }

    /** On the same terms as {@link #bytes}. */
    public long address() {
        long known = address;
        if (known == 0) {
            known = Linux.addressOf(bytes);
            address = known;
        }
        return known;
    }

    private void enterToCopy() {
        if (!uses.tryEnter()) {
            throw new IllegalStateException("the buffer is closed");
        }
    }
}
