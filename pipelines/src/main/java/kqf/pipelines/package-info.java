/**
 * K-mer analysis as a Java API: each command of {@code kqf} is one class here.
 *
 * {@snippet :
 * new Count().k(31).run(List.of(Path.of("reads.fq.gz")), Path.of("sample.cqf"));
 * try (Sample sample = Sample.open(Path.of("sample.cqf"))) {
 *     long count = sample.count("GATTACAGATTACAGATTACAGATTACAGAT");
 * }
 * }
 *
 * <p>A wrong option throws {@link kqf.pipelines.OptionException}; a bad, missing or incompatible input throws
 * {@link kqf.io.BadInputException} or {@link kqf.core.FilterFileException}; any other {@link java.io.IOException} is a
 * failure to write. The path {@code -} is stdin or stdout.
 */
@NullMarked
package kqf.pipelines;

import org.jspecify.annotations.NullMarked;
