/**
 * Makes a store of the OPQ, the tree and the journal. {@code Engine} puts the parts together, and each package beneath
 * this one uses only earlier ones: {@code version}, {@code memory}, {@code config}, {@code commit}, {@code flush},
 * {@code read}, {@code write}, {@code admin}, {@code backup}. Not API.
 *
 * <p>There are two locks, taken in this order. The <i>flush lock</i>, in {@code FlushScheduler}, lets one flush or
 * checkpoint run at a time. The <i>write lock</i>, in {@code Commits}, orders the log and each change of version.
 * Readers take neither.
 */
@NullMarked
package io.piotree.engine;

import org.jspecify.annotations.NullMarked;
