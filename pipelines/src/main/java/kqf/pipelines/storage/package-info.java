/** Files on any file system, addressed by the paths or URIs that users give. */
@NullMarked
package kqf.pipelines.storage;

import org.jspecify.annotations.NullMarked;
