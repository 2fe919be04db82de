/** The checksummed file container. */
@NullMarked
package kqf.core.store;

import org.jspecify.annotations.NullMarked;
