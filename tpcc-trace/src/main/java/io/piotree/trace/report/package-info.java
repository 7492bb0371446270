/** Shows traces and outcomes: as text, as JSON, as a web page and as a progress bar. Not API. */
@NullMarked
package io.piotree.trace.report;

import org.jspecify.annotations.NullMarked;
