package io.piotree.io.os;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Memory that readers may race for. It can be given back to the system at any time, and its buffer is still safe to
 * read: the addresses are unmapped only once that is unreachable. It is off the heap, unless the JVM has no native
 * code. One thread at a time.
 */
public final class Slab {
    public static final int HUGE = 2 << 20;

    private static final int LARGEST_PAGE = 64 << 10;
    private static final int MADV_FREE = 8;
    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_NOHUGEPAGE = 15;

    private final int length;
    private @Nullable ByteBuffer bytes;

    public Slab(int length) {
        this.length = (length + Pages.SIZE - 1) / Pages.SIZE * Pages.SIZE;
    }

    private Slab(ByteBuffer bytes) {
        this.length = bytes.capacity();
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** So many slabs of one length, in one mapping, since a process may have only some 65,000 of those. */
    public static List<Slab> several(int count, int length) {
        if (Jna.loadedAbi() == null) {
            return Stream.generate(() -> new Slab(length)).limit(count).toList();
        }
        // No two share a page, of whatever size the kernel's are.
        int unit = length % HUGE == 0 ? HUGE : LARGEST_PAGE;
        int stride = (length + unit - 1) / unit * unit;
        Slab whole = new Slab(count * stride + unit - Pages.SIZE);
        ByteBuffer all = whole.bytes().alignedSlice(unit);
        // Or a kernel that gives huge pages unasked would fill the slabs next to the one that is touched.
        whole.advise(0, MADV_NOHUGEPAGE);
        return IntStream.range(0, count)
                .mapToObj(i -> new Slab(all.slice(i * stride, length)))
                .toList();
    }

    /** Whether this JVM can {@link #lend}, and can see what the kernel has taken. */
    public static boolean canLend() {
        if (Jna.loadedAbi() == null || areAddressesRationed()) {
            return false;
        }
        Slab probe = new Slab(Pages.SIZE);
        probe.bytes().put(0, (byte) 1);
        boolean works = probe.residentBytes() > 0 && probe.lend();
        probe.giveBack();
        return works;
    }

    /** Lent memory still counts against these limits, so it would leave the JVM none for its heap or its threads. */
    private static boolean areAddressesRationed() {
        try {
            return Files.readAllLines(Path.of("/proc/sys/vm/overcommit_memory")).contains("2")
                    || Files.readAllLines(Path.of("/proc/self/limits")).stream()
                            .anyMatch(line -> line.matches("Max (address space|data size) +\\d.*"));
        } catch (IOException unknown) {
            return true;
        }
    }

    /** What was asked for, in whole pages. */
    public int length() {
        return length;
    }

    /** Little-endian. It takes no memory until this is called. */
    public ByteBuffer bytes() {
        if (bytes == null) {
            Abi abi = Jna.loadedAbi();
            bytes = (abi == null ? ByteBuffer.allocate(length) : MappedPages.forAsLongAsReachable(abi, length))
                    .order(ByteOrder.LITTLE_ENDIAN);
        }
        return bytes;
    }

    /** Has it filled with huge pages, if the kernel will. They spare most of the cost of translating addresses. */
    public void preferHugePages() {
        advise(0, MADV_HUGEPAGE);
    }

    /** Its contents are lost. It can be used again. */
    public void giveBack() {
        if (bytes != null && bytes.isDirect()) {
            advise(0, Linux.MADV_DONTNEED);
        } else {
            bytes = null;
        }
    }

    /** Gives back the pages from this one on, where it can. */
    public void giveBackFrom(int offset) {
        advise(offset, Linux.MADV_DONTNEED);
    }

    /**
     * Lets the kernel take any of its pages when it is short of memory, up to the next write to that page. One that has
     * been taken reads as zeros. Returns false if that is refused. It must not prefer huge pages, or the kernel would
     * gather what is left into a fresh one, which is not lent.
     */
    public boolean lend() {
        return advise(0, MADV_FREE);
    }

    /** How much of it is in memory. Unlike a read, asking does not count as a use of the pages. */
    public int residentBytes() {
        Abi abi = requireNonNull(Jna.loadedAbi());
        int pages = (length + Linux.pageSize() - 1) / Linux.pageSize();
        Pages flags = MappedPages.take(abi, pages, this);
        try {
            Linux.call(abi.mincore(), Linux.addressOf(bytes()), length, Linux.addressOf(flags.bytes()), 0);
            int resident = 0;
            for (int page = 0; page < pages; page++) {
                resident += (flags.bytes().get(page) & 1) * Linux.pageSize();
            }
            return resident;
        } finally {
            flags.free();
            Reference.reachabilityFence(this);
        }
    }

    private boolean advise(int from, int advice) {
        ByteBuffer mapped = bytes();
        try {
            Abi abi = mapped.isDirect() ? Jna.loadedAbi() : null;
            return abi != null
                    && Linux.call(abi.madvise(), Linux.addressOf(mapped) + from, length - from, advice, 0) == 0;
        } finally {
            Reference.reachabilityFence(mapped);
        }
    }
}
