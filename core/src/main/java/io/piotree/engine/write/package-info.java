/**
 * The write path: it finds room for a caller's puts, transactions, range deletes and bulk loads, and hands them on. It
 * may use {@code version}, {@code memory}, {@code config}, {@code commit}, {@code flush}, {@code read} and
 * {@code staging}.
 */
@NullMarked
package io.piotree.engine.write;

import org.jspecify.annotations.NullMarked;
