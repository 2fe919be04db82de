/** Opening, validating and tracking inputs. */
@NullMarked
package kqf.pipelines.input;

import org.jspecify.annotations.NullMarked;
