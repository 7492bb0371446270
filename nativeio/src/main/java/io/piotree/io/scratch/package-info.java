/** A disk that can be written, over one that cannot. It may use {@code os}. */
@NullMarked
package io.piotree.io.scratch;

import org.jspecify.annotations.NullMarked;
