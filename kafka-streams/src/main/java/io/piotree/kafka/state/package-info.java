/**
 * A state store's files: its trees and ledger, what it holds back until a commit, and what it makes of the files
 * that it finds. Not API.
 */
@NullMarked
package io.piotree.kafka.state;

import org.jspecify.annotations.NullMarked;
