/** The decompressed bytes of an input, in chunks. */
@NullMarked
package kqf.io.source;

import org.jspecify.annotations.NullMarked;
