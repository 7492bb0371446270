/** A codec for Chronicle Bytes. To use it, depend on {@code net.openhft:chronicle-bytes} as well. */
@NullMarked
package io.piotree.chronicle;

import org.jspecify.annotations.NullMarked;
