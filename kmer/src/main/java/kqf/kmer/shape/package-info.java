/** The definition of a k-mer. */
@NullMarked
package kqf.kmer.shape;

import org.jspecify.annotations.NullMarked;
