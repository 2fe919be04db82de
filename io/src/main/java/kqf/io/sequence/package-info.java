/** Parallel reading of one sequence file. */
@NullMarked
package kqf.io.sequence;

import org.jspecify.annotations.NullMarked;
