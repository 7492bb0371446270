package io.piotree.io.os;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The only class that touches JNA. It makes raw system calls, so it needs neither liburing nor libaio.
 *
 * <p>JNA's direct mapping would save about a microsecond a call, but it holds the mapped class from native code, and so
 * its loader, for the life of the JVM.
 */
public final class Linux {
    static final int EINTR = 4;
    public static final int EAGAIN = 11;
    static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EINVAL = 22;
    static final int ENFILE = 23;
    static final int EMFILE = 24;
    public static final int ENOSPC = 28;
    public static final int EOPNOTSUPP = 95;
    public static final int EDQUOT = 122;
    public static final int ECANCELED = 125;

    public static final int FADV_DONTNEED = 4;
    public static final int MADV_DONTNEED = 4;
    public static final int O_RDONLY = 0;
    public static final int O_RDWR = 2;
    public static final int O_CREAT = 0x40;

    private static final int O_CLOEXEC = 0x80000;
    private static final int AT_FDCWD = -100;
    private static final int READ_WRITE_FOR_ALL = 0666;

    // Not set by an initialiser, which could be tried only once.
    private static volatile @Nullable Function syscall;
    private static volatile @Nullable Function strerror;

    private static volatile int pageSize;

    private Linux() {}

    static void load() {
        // JNA keeps a thread for as long as any library is open, and the C library stays loaded without our handle. The
        // option makes the handle ours alone to close.
        try (NativeLibrary process = NativeLibrary.getProcess(Map.of("owner", Linux.class.getName()))) {
            syscall = find(process, "syscall");
            strerror = find(process, "strerror");
            pageSize = find(process, "getpagesize").invokeInt(new Object[0]);
        }
    }

    private static Function find(NativeLibrary library, String name) {
        return Function.getFunction(new Pointer(Pointer.nativeValue(library.getFunction(name))));
    }

    /** From 4 KiB to 64 KiB. Advice on memory applies to whole pages of this size. */
    static int pageSize() {
        return pageSize;
    }

    /** Returns the call's result, or minus its errno. A call that a signal cuts short is made again. */
    public static long call(int number, long a, long b, long c, long d, long e, long f) {
        return invoke(new Object[] {(long) number, a, b, c, d, e, f});
    }

    /** Only for a call that reads no more than four arguments. Each one has its cost. */
    public static long call(int number, long a, long b, long c, long d) {
        return invoke(new Object[] {(long) number, a, b, c, d});
    }

    private static long invoke(Object[] arguments) {
        while (true) {
            long result = requireNonNull(syscall).invokeLong(arguments);
            if (result != -1) {
                return result;
            }
            int errno = Native.getLastError();
            if (errno != EINTR) {
                return -errno;
            }
        }
    }

    /** Returns a descriptor that no child process inherits, or minus an errno. */
    public static long open(Abi abi, Path path, int flags) throws IOException {
        // The encoding in which the JDK itself gives names to the kernel.
        byte[] name = path.toAbsolutePath().toString().getBytes(System.getProperty("sun.jnu.encoding", "UTF-8"));
        Pages text = MappedPages.take(abi, name.length + 1, name);
        try {
            text.bytes().put(0, name);
            return call(abi.openat(), AT_FDCWD, addressOf(text.bytes()), flags | O_CLOEXEC, READ_WRITE_FOR_ALL);
        } finally {
            text.free();
            Reference.reachabilityFence(name);
        }
    }

    /** Not made again after a signal: the descriptor is gone whatever the result, and its number may be reused. */
    public static void close(Abi abi, int descriptor) {
        requireNonNull(syscall).invokeLong(new Object[] {(long) abi.close(), (long) descriptor});
    }

    public static long check(long result, String what) throws IOException {
        if (result < 0) {
            throw failure(result, what);
        }
        return result;
    }

    public static boolean isShortage(long result) {
        return result == -EAGAIN || result == -ENOMEM || result == -ENFILE || result == -EMFILE;
    }

    public static IOException failure(long result, String what) {
        String message = what + ": " + describe(result);
        return isShortage(result) ? new ShortageException(message) : new IOException(message);
    }

    static String describe(long result) {
        return requireNonNull(strerror).invokeString(new Object[] {(int) -result}, false);
    }

    public static long addressOf(ByteBuffer direct) {
        return Pointer.nativeValue(Native.getDirectBufferPointer(direct));
    }

    public static ByteBuffer view(long address, int length) {
        return new Pointer(address).getByteBuffer(0, length).order(ByteOrder.nativeOrder());
    }
}
