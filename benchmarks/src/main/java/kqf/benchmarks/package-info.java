/** Times whole kqf commands beside other tools. {@link kqf.benchmarks.JobCatalog} is the table of what is timed. */
@NullMarked
package kqf.benchmarks;

import org.jspecify.annotations.NullMarked;
