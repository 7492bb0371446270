/**
 * Decides when and what to bupdate, cut, reap, archive, free and checkpoint, and mends a store that has failed. It owns
 * the flush lock. It may use {@code version}, {@code memory}, {@code config}, {@code commit} and {@code feed}.
 */
@NullMarked
package io.piotree.engine.flush;

import org.jspecify.annotations.NullMarked;
