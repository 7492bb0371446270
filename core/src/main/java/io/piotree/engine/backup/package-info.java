/**
 * Incremental backups: a directory of <i>generations</i>, each a manifest that lists a store's ranges of keys and the
 * <i>pieces</i> that hold their entries. Pieces lie in <i>packs</i>, which generations share. Start at {@code
 * NewGeneration} and {@code StoredGeneration}. It may use {@code version}, {@code config}, {@code commit}, {@code
 * flush}, {@code read} and {@code admin}.
 */
@NullMarked
package io.piotree.engine.backup;

import org.jspecify.annotations.NullMarked;
