/** Row functions over the k-way merge. */
@NullMarked
package kqf.pipelines.merge;

import org.jspecify.annotations.NullMarked;
