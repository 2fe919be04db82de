/** The counting engine, from sequence files to a source of fingerprints. Internal: it may change in any release. */
@NullMarked
package kqf.pipelines.count;

import org.jspecify.annotations.NullMarked;
