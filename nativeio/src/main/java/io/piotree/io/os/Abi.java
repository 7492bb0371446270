package io.piotree.io.os;

import java.io.IOException;

/** The Linux system call numbers and flags that differ between processors. */
public record Abi(
        int oDirect,
        int openat,
        int close,
        int pread,
        int pwrite,
        int fdatasync,
        int ftruncate,
        int fallocate,
        int lseek,
        int mmap,
        int munmap,
        int madvise,
        int mincore,
        int fadvise,
        int statx,
        int fcntl,
        int flock,
        int ioSetup,
        int ioDestroy,
        int ioSubmit,
        int ioGetevents) {
    static final Abi X86_64 =
            new Abi(0x4000, 257, 3, 17, 18, 75, 77, 285, 8, 9, 11, 28, 27, 221, 332, 72, 73, 206, 207, 209, 208);
    static final Abi AARCH64 =
            new Abi(0x10000, 56, 57, 67, 68, 83, 46, 47, 62, 222, 215, 233, 232, 223, 291, 25, 32, 0, 1, 2, 4);

    // Calls added since Linux 5.1 have one number everywhere.
    public static final int IO_URING_SETUP = 425;
    public static final int IO_URING_ENTER = 426;

    public static Abi current() throws IOException {
        return of(System.getProperty("os.name", ""), System.getProperty("os.arch", ""));
    }

    static Abi of(String os, String arch) throws IOException {
        if (os.equals("Linux") && (arch.equals("amd64") || arch.equals("x86_64"))) {
            return X86_64;
        }
        if (os.equals("Linux") && arch.equals("aarch64")) {
            return AARCH64;
        }
        throw new IOException("it needs Linux on x86-64 or aarch64, and this is " + os + " on " + arch);
    }
}
