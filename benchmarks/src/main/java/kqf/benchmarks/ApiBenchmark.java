package kqf.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import kqf.core.Resources;
import kqf.pipelines.Count;
import kqf.pipelines.Merge;
import kqf.pipelines.Query;

/**
 * A program that uses the Java API, to be timed on a JVM with no flags and no AOT cache. It takes k, threads,
 * gigabytes, the operation, and the files; a query's sequences come first.
 */
public final class ApiBenchmark {
    private ApiBenchmark() {}

    public static void main(String[] args) throws IOException {
        Resources resources = new Resources(Integer.parseInt(args[1]), Long.parseLong(args[2]) << 30, Path.of("."));
        List<Path> files = Stream.of(args).skip(4).map(Path::of).toList();
        Path output = Path.of("out.cqf");
        switch (args[3]) {
            case "count" ->
                new Count().k(Integer.parseInt(args[0])).resources(resources).run(files, output);
            case "merge" -> new Merge().resources(resources).run(files, output);
            case "query" -> {
                LongAdder hits = new LongAdder();
                new Query()
                        .resources(resources)
                        .run(files.subList(1, files.size()), files.subList(0, 1), row -> hits.add(row.hits()));
                System.out.println(hits);
            }
            default -> throw new IllegalArgumentException("unknown operation: " + args[3]);
        }
    }
}
