package kqf.io.sequence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import kqf.io.BadInputException;
import kqf.io.format.ReadOptions;
import kqf.io.format.SequenceBatch;
import kqf.io.source.Chunk;
import kqf.io.source.DecompressedInput;

/** Reads inputs to their end, and counts k-mers with a reference implementation. */
public final class Reading {
    static final Path CASES = Path.of("../test-data/cases");

    /** A segment; name and text are empty unless requested. */
    record Segment(String bases, boolean startsRecord, int overlapLength, String name, String text) {}

    private Reading() {}

    static SequenceReader open(Path file, ReadOptions options, int chunkBytes) throws IOException {
        return SequenceReader.open(DecompressedInput.open(file, chunkBytes), options, chunkBytes);
    }

    static SequenceReader open(byte[] content, ReadOptions options, int chunkBytes) throws IOException {
        DecompressedInput input = DecompressedInput.open(new ByteArrayInputStream(content), "input", chunkBytes);
        return SequenceReader.open(input, options, chunkBytes);
    }

    static List<Segment> readSegments(byte[] content, ReadOptions options) throws IOException {
        return readSegments(open(content, options, Chunk.DEFAULT_BYTES), options, 1);
    }

    /** Every segment in the file's order. Closes the reader. */
    static List<Segment> readSegments(SequenceReader reader, ReadOptions options, int threads) throws IOException {
        ConcurrentSkipListMap<Long, List<Segment>> batches = new ConcurrentSkipListMap<>();
        Callable<Boolean> drain = () -> {
            SequenceBatch batch = new SequenceBatch();
            while (reader.read(batch)) {
                batches.put(batch.getBatchIndex(), readSegments(batch, options));
            }
            return true;
        };
        try (reader;
                ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Boolean> worker : pool.invokeAll(Collections.nCopies(threads, drain))) {
                worker.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw new AssertionError(e);
        }
        assertThat(batches.lastKey()).isEqualTo(batches.size() - 1);
        return batches.values().stream().flatMap(List::stream).toList();
    }

    private static List<Segment> readSegments(SequenceBatch batch, ReadOptions options) {
        assertThat(batch.getBases().length - batch.getLength()).isGreaterThanOrEqualTo(64);
        List<Segment> segments = new ArrayList<>();
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < batch.getSegmentCount(); i++) {
            String bases = text(batch.getBases(), batch.getStart(i), batch.getEnd(i));
            String name = options.keepNames() && batch.startsRecord(i) ? batch.getName(i) : "";
            String text = options.keepText() ? text(batch.getText(), batch.textStart(i), batch.textEnd(i)) : "";
            segments.add(new Segment(bases, batch.startsRecord(i), batch.getOverlapLength(i), name, text));
            lines.append(bases).append('\n');
        }
        assertThat(text(batch.getBases(), 0, batch.getLength())).isEqualTo(lines.toString());
        return segments;
    }

    /** Truncates the file, and flips a bit, every {@code step} bytes: each result must be rejected or give the same segments. */
    static void assertCorruptionIsDetected(byte[] original, ReadOptions options, int step) throws IOException {
        List<String> expected = extractBases(readSegments(original, options));
        for (int byteIndex = 1; byteIndex < original.length; byteIndex += step) {
            byte[] changed = original.clone();
            changed[byteIndex] ^= (byte) (1 << (byteIndex % 8));
            for (byte[] corrupted : List.of(Arrays.copyOf(original, byteIndex), changed)) {
                try {
                    assertThat(extractBases(readSegments(corrupted, options)))
                            .as("byte %d", byteIndex)
                            .isEqualTo(expected);
                } catch (BadInputException exception) {
                    assertThat(exception).hasMessageMatching("input: .+");
                }
            }
        }
    }

    static List<String> extractBases(List<Segment> segments) {
        return segments.stream().map(Segment::bases).toList();
    }

    /** Canonical k-mers and their counts. */
    static Map<String, Long> countKmers(List<String> sequences, int k) {
        Map<String, Long> forward = new HashMap<>();
        for (String sequence : sequences) {
            for (String run :
                    sequence.toUpperCase(Locale.ROOT).replace('U', 'T').split("[^ACGT]+", -1)) {
                for (int i = 0; i + k <= run.length(); i++) {
                    forward.merge(run.substring(i, i + k), 1L, Long::sum);
                }
            }
        }
        Map<String, Long> counts = new TreeMap<>();
        forward.forEach(
                (kmer, n) -> counts.merge(Collections.min(List.of(kmer, reverseComplement(kmer))), n, Long::sum));
        return counts;
    }

    static String reverseComplement(String bases) {
        StringBuilder reversed = new StringBuilder();
        for (int i = bases.length() - 1; i >= 0; i--) {
            reversed.append("TGCA".charAt("ACGT".indexOf(bases.charAt(i))));
        }
        return reversed.toString();
    }

    public static String randomBases(Random random, int length) {
        StringBuilder bases = new StringBuilder();
        random.ints(length, 0, 4).forEach(base -> bases.append("ACGT".charAt(base)));
        return bases.toString();
    }

    public static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    private static String text(byte[] bytes, int start, int end) {
        return new String(bytes, start, end - start, ISO_8859_1);
    }
}
