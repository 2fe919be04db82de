/** Utilities of the filter file types. */
@NullMarked
package kqf.pipelines.support;

import org.jspecify.annotations.NullMarked;
