/** The command line: each command parses its options, calls one pipeline and prints. */
@NullMarked
package kqf.cli;

import org.jspecify.annotations.NullMarked;
