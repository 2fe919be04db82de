/**
 * {@code count} and {@code merge} as Apache Spark jobs.
 *
 * <pre>
 * map       a task counts its splits of the reads, or reads filters, and encodes the entries as blocks
 * shuffle   each block goes to the reducer of its fingerprint range, sorted by its first head
 * spectrum  for an automatic cutoff, every reducer computes the spectrum of its range
 * estimate  the first reducers count their entries, which determines the file's geometry
 * reduce    each reducer combines its blocks, and writes its shards to a part file
 * join      the driver concatenates the parts into the output
 * </pre>
 */
@NullMarked
package kqf.spark;

import org.jspecify.annotations.NullMarked;
