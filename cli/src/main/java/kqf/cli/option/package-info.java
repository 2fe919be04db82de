/** Options that commands share, and the sample sheet. */
@NullMarked
package kqf.cli.option;

import org.jspecify.annotations.NullMarked;
