/** The genome model that is fitted to a spectrum. Internal: it may change in any release. */
@NullMarked
package kqf.pipelines.profile;

import org.jspecify.annotations.NullMarked;
