package io.piotree.entry;

/**
 * The next so many entries of a walk, which all come from one of the cursors that it is made of. They may be taken
 * straight from that cursor, with no merging and no I/O. The walk then goes on from wherever that has got to.
 */
public record Stride(EntryCursor cursor, int entries) {}
