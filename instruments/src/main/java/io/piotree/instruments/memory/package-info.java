/** Measuring stores that live in memory which the kernel can take back. */
@NullMarked
package io.piotree.instruments.memory;

import org.jspecify.annotations.NullMarked;
