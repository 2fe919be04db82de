/** Operators on streams of fingerprints. */
@NullMarked
package kqf.core.source;

import org.jspecify.annotations.NullMarked;
