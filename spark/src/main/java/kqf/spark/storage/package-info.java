/** Files on Hadoop file systems. */
@NullMarked
package kqf.spark.storage;

import org.jspecify.annotations.NullMarked;
