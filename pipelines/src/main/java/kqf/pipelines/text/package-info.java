/** Fast formatting of tables. Internal: it may change in any release. */
@NullMarked
package kqf.pipelines.text;

import org.jspecify.annotations.NullMarked;
