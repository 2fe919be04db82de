/**
 * Execution of count and merge plans. {@link kqf.pipelines.backend.SampleJob} validates a plan, chooses its thresholds
 * and reports its diagnostics; an {@link kqf.pipelines.backend.ExecutionBackend} processes the k-mers.
 */
@NullMarked
package kqf.pipelines.backend;

import org.jspecify.annotations.NullMarked;
