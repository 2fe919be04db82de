/** Bit, sort, thread and file primitives. They are public only for other kqf modules, and may change in any release. */
@NullMarked
package kqf.core.support;

import org.jspecify.annotations.NullMarked;
