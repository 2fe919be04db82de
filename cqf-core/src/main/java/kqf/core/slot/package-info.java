/** The slot array of one quotient filter shard. */
@NullMarked
package kqf.core.slot;

import org.jspecify.annotations.NullMarked;
