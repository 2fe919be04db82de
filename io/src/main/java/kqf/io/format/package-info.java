/** Record parsers. */
@NullMarked
package kqf.io.format;

import org.jspecify.annotations.NullMarked;
