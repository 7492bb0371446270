package io.piotree.entry;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** Little-endian numbers in byte arrays. */
public final class Bytes {
    private static final VarHandle CHAR = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Bytes() {}

    public static int getU16(byte[] bytes, int at) {
        return (char) CHAR.get(bytes, at);
    }

    public static void putU16(byte[] bytes, int at, int value) {
        if (value >>> 16 != 0) {
            throw new IllegalArgumentException(value + " does not fit in 16 bits");
        }
        CHAR.set(bytes, at, (char) value);
    }

    public static int getU24(byte[] bytes, int at) {
        return getU16(bytes, at) | (bytes[at + 2] & 0xff) << 16;
    }

    public static void putU24(byte[] bytes, int at, int value) {
        if (value >>> 24 != 0) {
            throw new IllegalArgumentException(value + " does not fit in 24 bits");
        }
        putU16(bytes, at, value & 0xffff);
        bytes[at + 2] = (byte) (value >>> 16);
    }

    public static long getU48(byte[] bytes, int at) {
        return getU24(bytes, at) | (long) getU24(bytes, at + 3) << 24;
    }

    public static void putU48(byte[] bytes, int at, long value) {
        putU24(bytes, at, (int) value & 0xffffff);
        putU24(bytes, at + 3, Math.toIntExact(value >>> 24));
    }

    public static int getInt(byte[] bytes, int at) {
        return (int) INT.get(bytes, at);
    }

    public static void putInt(byte[] bytes, int at, int value) {
        INT.set(bytes, at, value);
    }

    public static long getLong(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    public static void putLong(byte[] bytes, int at, long value) {
        LONG.set(bytes, at, value);
    }

    public static int checksum(byte[] bytes, int offset, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue();
    }
}
