/** Ordered lookup of the k-mers of sequences. */
@NullMarked
package kqf.pipelines.lookup;

import org.jspecify.annotations.NullMarked;
