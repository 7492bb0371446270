package io.piotree.schedule;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.util.concurrent.locks.ReentrantLock;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/**
 * A second copy of the project's classes, in which every {@link ReentrantLock} is a {@link ScheduledLock}. So the store
 * runs under the {@link Scheduler} with no hook of its own.
 */
public final class ScheduledClasses extends ClassLoader {
    private static final ScheduledClasses COPY = new ScheduledClasses();

    private ScheduledClasses() {
        super(ScheduledClasses.class.getClassLoader());
    }

    /** Makes an instance of the class's copy. Only the JDK's types are common to both sides. */
    @SuppressWarnings("unchecked") // The copy implements the same interfaces of the JDK.
    public static <T> T instanceOf(Class<? extends T> type) {
        try {
            Constructor<?> constructor = COPY.loadClass(type.getName()).getDeclaredConstructor();
            constructor.setAccessible(true);
            return (T) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("io.piotree.") || name.startsWith(Scheduler.class.getPackageName())) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream original = getResourceAsStream(name.replace('.', '/') + ".class")) {
            ClassWriter writer = new ClassWriter(0);
            SimpleRemapper locks = new SimpleRemapper(
                    Opcodes.ASM9, Type.getInternalName(ReentrantLock.class), Type.getInternalName(ScheduledLock.class));
            new ClassReader(original).accept(new ClassRemapper(writer, locks), 0);
            byte[] bytes = writer.toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
