/**
 * What a transaction or a large batch holds until it commits: in memory while that is little, and then in space of the
 * data file that no root owns. It may use {@code version}, {@code memory}, {@code config}, {@code commit} and {@code
 * flush}.
 */
@NullMarked
package io.piotree.engine.staging;

import org.jspecify.annotations.NullMarked;
