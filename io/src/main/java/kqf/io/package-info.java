/** The exception for an invalid input. The readers and codecs are in internal subpackages. */
@NullMarked
package kqf.io;

import org.jspecify.annotations.NullMarked;
