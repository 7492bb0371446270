/** A store's statistics as Micrometer meters. To use it, depend on {@code io.micrometer:micrometer-core} as well. */
@NullMarked
package io.piotree.micrometer;

import org.jspecify.annotations.NullMarked;
