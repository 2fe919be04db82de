/** The construction of an index from filters and sequence files. */
@NullMarked
package kqf.pipelines.indexing;

import org.jspecify.annotations.NullMarked;
