/**
 * Measures a device: the analysis tool (DIAT) of "Flashing Databases", and the experiments of section 2 of the PIO
 * B-tree's paper. {@link io.piotree.tool.probe.Probe} runs a plan and gives a report.
 */
@NullMarked
package io.piotree.tool.probe;

import org.jspecify.annotations.NullMarked;
