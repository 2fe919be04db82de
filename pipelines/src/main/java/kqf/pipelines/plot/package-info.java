/** SVG plots and their drawing layer. Internal: it may change in any release. */
@NullMarked
package kqf.pipelines.plot;

import org.jspecify.annotations.NullMarked;
