package io.piotree.tuning;

/**
 * How a store's budget is laid out, as far as the model needs to know.
 *
 * @param shared what the OPQ and the caches have between them
 * @param largestQueue the most that tuning gives the OPQ
 * @param flush one flush's working memory
 */
public record Memory(long shared, long largestQueue, long flush) {}
