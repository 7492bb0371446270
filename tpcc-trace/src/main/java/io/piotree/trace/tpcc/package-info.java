/**
 * TPC-C over JDBC, with no keying or think times. Comments cite the clauses of "TPC Benchmark C, Standard
 * Specification, Revision 5.11". Not API.
 */
@NullMarked
package io.piotree.trace.tpcc;

import org.jspecify.annotations.NullMarked;
