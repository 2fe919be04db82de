/** Construction and lookup of xor and binary fuse filters. */
@NullMarked
package kqf.core.xor;

import org.jspecify.annotations.NullMarked;
