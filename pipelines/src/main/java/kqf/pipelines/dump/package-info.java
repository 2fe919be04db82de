/** Text and KFF export. */
@NullMarked
package kqf.pipelines.dump;

import org.jspecify.annotations.NullMarked;
