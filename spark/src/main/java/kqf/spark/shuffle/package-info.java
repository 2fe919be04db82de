/** The shuffle of fingerprint blocks. */
@NullMarked
package kqf.spark.shuffle;

import org.jspecify.annotations.NullMarked;
