/** The experiments of the papers, one class each. */
@NullMarked
package io.piotree.jmh.experiments;

import org.jspecify.annotations.NullMarked;
