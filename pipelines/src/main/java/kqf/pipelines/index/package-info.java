/** The file format of an index, a k-mer by sample matrix: its encoding, scans and lookups. */
@NullMarked
package kqf.pipelines.index;

import org.jspecify.annotations.NullMarked;
