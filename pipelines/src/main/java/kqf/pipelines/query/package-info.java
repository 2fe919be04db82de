/** The presence of sequences and k-mers in the samples of any filters. */
@NullMarked
package kqf.pipelines.query;

import org.jspecify.annotations.NullMarked;
