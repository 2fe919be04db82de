/**
 * Packed bases, canonical k-mers, their invertible hash, and minimizers.
 *
 * <p>A base is two bits: A = 0, C = 1, G = 2, T = 3. A k-mer takes {@code ceil(k / 32)} longs, its first base in the
 * top bits of the first, and its unused low bits zero; so unsigned order is alphabetical order. Batches of k-mers are
 * stored contiguously in one array.
 */
@NullMarked
package kqf.kmer;

import org.jspecify.annotations.NullMarked;
