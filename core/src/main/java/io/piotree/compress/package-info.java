/** Zstandard: the native library where it loads, and a decoder in Java where it does not. */
@NullMarked
package io.piotree.compress;

import org.jspecify.annotations.NullMarked;
