package io.piotree.engine.backup;

/**
 * How a generation is cut up. Readers do not depend on it.
 *
 * @param rangeBytes the most of its keys and values that a range is cut to, unless one entry is larger
 * @param packBytes a pack ends with the piece that brings it to this length
 */
public record Sizes(int rangeBytes, int packBytes) {
    public static final Sizes USUAL = new Sizes(1 << 20, 16 << 20);
}
