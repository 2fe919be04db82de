/** Writes the file of a counting quotient filter, in parallel or in parts. */
@NullMarked
package kqf.core.writer;

import org.jspecify.annotations.NullMarked;
