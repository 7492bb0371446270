/** The cost models, and the probe that gives them a device's costs. Not API. */
@NullMarked
package io.piotree.tuning;

import org.jspecify.annotations.NullMarked;
