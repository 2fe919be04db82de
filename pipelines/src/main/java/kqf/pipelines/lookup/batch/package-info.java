/** Parallel parsing of sequence files into ordered batches of records, pairs and segments of long records. */
@NullMarked
package kqf.pipelines.lookup.batch;

import org.jspecify.annotations.NullMarked;
