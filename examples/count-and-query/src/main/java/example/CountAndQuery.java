package example;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kqf.pipelines.Count;
import kqf.pipelines.Query;

/** Counts some reads, and prints how much of each gene they hold. Arguments: READS GENES FILTER. */
final class CountAndQuery {
    static void main(String[] args) throws IOException {
        Path filter = Path.of(args[2]);
        new Count().run(List.of(Path.of(args[0])), filter);
        new Query()
                .run(List.of(filter), List.of(Path.of(args[1])), row -> IO.println(row.query() + " " + row.fraction()));
    }
}
