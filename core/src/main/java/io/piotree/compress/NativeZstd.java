package io.piotree.compress;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.util.Native;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** The library, which is loaded when it is first needed, and its contexts. Safe across threads. */
final class NativeZstd {
    /** The fastest that still codes literals, which is most of the gain in a few kilobytes. */
    private static final int LEVEL = 1;
    /** A load may have failed for want of a descriptor, or of room for the library's file. */
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final Contexts<ZstdCompressCtx> COMPRESSORS =
            new Contexts<>(() -> new ZstdCompressCtx().setLevel(LEVEL), context -> context.close());
    private static final Contexts<ZstdDecompressCtx> INFLATERS =
            new Contexts<>(() -> new ZstdDecompressCtx(), context -> context.close());

    private static volatile boolean loaded;
    private static volatile long nextTry = System.nanoTime();

    private NativeZstd() {}

    static boolean isAvailable() {
        if (!loaded && System.nanoTime() - nextTry >= 0) {
            try {
                Native.load();
                loaded = true;
            } catch (LinkageError | RuntimeException e) {
                nextTry = System.nanoTime() + RETRY_NANOS;
            }
        }
        return loaded;
    }

    /** A frame with so many spare bytes after it, or null if the frame would be longer than {@code most}. */
    static byte @Nullable [] compress(byte[] bytes, int offset, int length, int most, int spare) {
        byte[] frame = new byte[(int) Zstd.compressBound(length)];
        ZstdCompressCtx context = COMPRESSORS.take();
        try {
            int used = context.compressByteArray(frame, 0, frame.length, bytes, offset, length);
            return used <= most ? Arrays.copyOf(frame, used + spare) : null;
        } finally {
            COMPRESSORS.giveBack(context);
        }
    }

    /** Returns how many bytes the frame holds. */
    static int inflate(byte[] frame, int frameLength, byte[] into) throws DataFormatException {
        ZstdDecompressCtx context = INFLATERS.take();
        try {
            return context.decompressByteArray(into, 0, into.length, frame, 0, frameLength);
        } catch (ZstdException e) {
            if (e.getErrorCode() == Zstd.errMemoryAllocation()) {
                throw new OutOfMemoryError(e.getMessage());
            }
            throw new DataFormatException(e.getMessage());
        } finally {
            INFLATERS.giveBack(context);
        }
    }

    static void releaseIdle() {
        COMPRESSORS.closeIdle();
        INFLATERS.closeIdle();
    }
}
