/** The operator's command line. See docs/tool.md. */
@NullMarked
package io.piotree.tool;

import org.jspecify.annotations.NullMarked;
