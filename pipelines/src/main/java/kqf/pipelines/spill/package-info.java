/** Partitioning and sorting within a memory budget. Internal: it may change in any release. */
@NullMarked
package kqf.pipelines.spill;

import org.jspecify.annotations.NullMarked;
