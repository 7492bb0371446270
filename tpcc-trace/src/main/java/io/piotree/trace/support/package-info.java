/** What every command needs: refusals, printable text, safe output files and an orderly Ctrl-C. Not API. */
@NullMarked
package io.piotree.trace.support;

import org.jspecify.annotations.NullMarked;
