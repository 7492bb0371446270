/**
 * The read path: gets, scans and estimates over a pinned version, which take no lock; and the change feed. It may use
 * {@code version}, {@code memory}, {@code config}, {@code commit}, {@code feed} and {@code flush}.
 */
@NullMarked
package io.piotree.engine.read;

import org.jspecify.annotations.NullMarked;
