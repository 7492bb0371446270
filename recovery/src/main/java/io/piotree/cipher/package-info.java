/** Encryption at rest. {@link io.piotree.cipher.Encryption} is the way in. It knows nothing of files. */
@NullMarked
package io.piotree.cipher;

import org.jspecify.annotations.NullMarked;
