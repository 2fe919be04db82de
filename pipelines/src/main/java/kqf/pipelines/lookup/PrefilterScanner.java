package kqf.pipelines.lookup;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import kqf.core.BulkLookup;
import kqf.kmer.MinimizerScanner;
import kqf.kmer.MinimizerScheme;
import kqf.pipelines.FrozenSample;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.text.TextBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reduces a text to its <em>candidates</em>: the k-mers whose minimizer is in a filter's prefilter. The others are
 * certainly absent, and are neither hashed nor looked up. Reusable; not thread-safe.
 */
final class PrefilterScanner {
    private static final int BLOCK_WORDS = MinimizerScanner.BLOCK_POSITIONS / Long.SIZE;

    private final MinimizerScanner scanner;
    private final BulkLookup lookup;
    private final int k;
    private final long[] keyValues = new long[MinimizerScanner.BLOCK_POSITIONS];

    /** The first position and the exclusive end of each range of adjacent candidates. */
    private final IntArrayList ranges = new IntArrayList();

    private final TextBuffer candidateText = new TextBuffer();

    /** A bit set of the positions at which any k-mer starts. */
    private long[] kmerStarts = {};

    private PrefilterScanner(MinimizerScheme scheme, BulkLookup lookup) {
        this.lookup = lookup;
        scanner = new MinimizerScanner(scheme);
        k = scheme.k();
    }

    /** Returns a scanner, or null if {@code filter} has no prefilter. */
    static @Nullable PrefilterScanner create(KmerFilter filter) {
        if (filter instanceof FrozenSample frozen && frozen.getPrefilterWindow() > 0) {
            return new PrefilterScanner(
                    new MinimizerScheme(filter.shape().k(), frozen.getPrefilterWindow()),
                    frozen.filter().createPrefilterLookup().orElseThrow());
        }
        return null;
    }

    /** Returns a text whose k-mers are the candidates of {@code text}, in order. */
    TextBuffer extractCandidates(TextBuffer text) {
        int wordCount = (text.size() / MinimizerScanner.BLOCK_POSITIONS + 1) * BLOCK_WORDS;
        if (kmerStarts.length < wordCount) {
            kmerStarts = new long[wordCount + wordCount / 8];
        }
        Arrays.fill(kmerStarts, 0, wordCount, 0);
        ranges.clear();
        for (int start = 0; start + k <= text.size(); start += MinimizerScanner.BLOCK_POSITIONS) {
            int runCount = scanner.scanBlock(text.getArray(), start, text.size());
            scanner.copyKmerStarts(kmerStarts, start / Long.SIZE);
            lookup.lookUp(scanner.getKeys(), runCount, keyValues);
            addPassingRuns(start, runCount);
        }
        candidateText.clear();
        for (int offset = 0; offset < ranges.size(); offset += 2) {
            candidateText
                    .appendBytes(text.getArray(), ranges.getInt(offset), ranges.getInt(offset + 1) + k - 1)
                    .appendNewline();
        }
        return candidateText;
    }

    private void addPassingRuns(int blockStart, int runCount) {
        for (int run = 0; run < runCount; run++) {
            if (keyValues[run] != 0) {
                int start = blockStart + scanner.getRunStart(run);
                if (!ranges.isEmpty() && ranges.topInt() == start) {
                    ranges.popInt();
                } else {
                    ranges.add(start);
                }
                ranges.add(blockStart + scanner.getRunEnd(run));
            }
        }
    }

    /** Writes the position of each candidate in the original text. */
    void listPositions(int[] positions) {
        int candidate = 0;
        for (int offset = 0; offset < ranges.size(); offset += 2) {
            for (int position = ranges.getInt(offset), end = ranges.getInt(offset + 1); position < end; position++) {
                positions[candidate++] = position;
            }
        }
    }

    /** Returns the number of k-mers, candidates or not, that start from {@code from} to {@code to} (exclusive). */
    int countKmers(int from, int to) {
        int count = 0;
        for (int word = from >>> 6; word < to >>> 6; word++) {
            count += Long.bitCount(kmerStarts[word]);
        }
        return count + countLowerBits(to) - countLowerBits(from);
    }

    private int countLowerBits(int position) {
        return Long.bitCount(kmerStarts[position >>> 6] & ~(-1L << position));
    }
}
