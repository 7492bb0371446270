/** A simulated NAND chip, which stores real bytes and refuses what a real one would corrupt. */
@NullMarked
package io.piotree.baselines.flash.chip;

import org.jspecify.annotations.NullMarked;
