package io.piotree.jmh.workload;

/** Makes a value from a seed, and checks one against it, without allocating. */
interface Values {
    byte[] fill(long seed, byte[] bytes);

    boolean matches(long seed, byte[] bytes);
}
