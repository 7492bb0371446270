/**
 * The indexes that the PIO B-tree is measured against, and the PIO B-tree itself, behind one interface. Start at
 * {@link io.piotree.baselines.IndexKind}.
 */
@NullMarked
package io.piotree.baselines;

import org.jspecify.annotations.NullMarked;
