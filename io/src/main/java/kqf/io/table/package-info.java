/** K-mer count tables: KFF and text dumps. */
@NullMarked
package kqf.io.table;

import org.jspecify.annotations.NullMarked;
