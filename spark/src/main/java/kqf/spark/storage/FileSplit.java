package kqf.spark.storage;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import kqf.io.format.ReadOptions;
import kqf.io.sequence.SequenceReader;
import kqf.pipelines.input.SequenceInput;
import org.apache.hadoop.conf.Configuration;

/**
 * The records that belong to a byte range of a file.
 *
 * @param inputIndex the index of the file among the job's inputs
 * @param startOffset inclusive
 * @param endOffset exclusive
 */
public record FileSplit(int inputIndex, HadoopInputFile file, long startOffset, long endOffset)
        implements Serializable {
    /** Partitions {@code files} among tasks of about {@code taskBytes}. A file that cannot be split goes to one task. */
    public static List<List<FileSplit>> partitionFiles(
            List<HadoopInputFile> files, long taskBytes, Configuration hadoop) throws IOException {
        List<List<FileSplit>> tasks = new ArrayList<>();
        long remainingBytes = 0;
        for (int inputIndex = 0; inputIndex < files.size(); inputIndex++) {
            HadoopInputFile file = files.get(inputIndex);
            boolean isSplit =
                    file.sizeBytes() > (remainingBytes > 0 ? remainingBytes : taskBytes) && isSplittable(file, hadoop);
            long start = 0;
            do {
                // An unsplit file of which less than half fits in the current task starts the next one.
                if (remainingBytes <= 0 || (!isSplit && file.sizeBytes() / 2 > remainingBytes)) {
                    tasks.add(new ArrayList<>());
                    remainingBytes = taskBytes;
                }
                long end = isSplit ? Math.min(file.sizeBytes(), start + remainingBytes) : file.sizeBytes();
                tasks.getLast().add(new FileSplit(inputIndex, file, start, end));
                remainingBytes -= end - start;
                start = end;
            } while (start < file.sizeBytes());
        }
        return tasks;
    }

    private static boolean isSplittable(HadoopInputFile file, Configuration hadoop) throws IOException {
        try (SeekableByteChannel channel = file.openChannel(hadoop)) {
            return SequenceReader.isSplittable(channel);
        }
    }

    /** Returns the split as an input of the k-mer counter. */
    public SequenceInput toInput(Configuration hadoop) {
        return new SequenceInput() {
            @Override
            public String getName() {
                return file.name();
            }

            @Override
            public SequenceReader open(ReadOptions options) throws IOException {
                return SequenceReader.open(file.openChannel(hadoop), file.name(), startOffset, endOffset, options);
            }

            @Override
            public long sizeBytes() {
                return endOffset - startOffset;
            }

            @Override
            public InputStream openRawStream() throws IOException {
                return Channels.newInputStream(file.openChannel(hadoop));
            }
        };
    }
}
