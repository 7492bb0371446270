/**
 * The indexes that the PIO B-tree is measured against, and the PIO B-tree itself, behind one interface. Start at
 * {@link io.piotree.baselines.IndexKind}. The subpackages are not API.
 */
@NullMarked
package io.piotree.baselines;

import org.jspecify.annotations.NullMarked;
