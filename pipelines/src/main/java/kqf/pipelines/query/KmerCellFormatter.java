package kqf.pipelines.query;

import java.util.Arrays;
import kqf.core.BulkLookup;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.index.RowDecoder;
import kqf.pipelines.text.TextBuffer;

/** Looks up k-mers in all filters, and formats a cell for each sample. Reusable; not thread-safe. */
final class KmerCellFormatter {
    private static final int NOT_SELECTED = -1;

    private final QueryFilters filters;

    // For each filter.
    private final BulkLookup[] lookups;
    private final RowDecoder[] decoders;
    private final long[][] values;

    /** For each k-mer: its index among the selected ones, or {@link #NOT_SELECTED}. */
    private int[] valueIndexes = {};

    private long[] selectedFingerprints = {};

    KmerCellFormatter(QueryFilters filters) {
        this.filters = filters;
        lookups = new BulkLookup[filters.getFilterCount()];
        Arrays.setAll(lookups, filterIndex -> filters.getFilter(filterIndex).createLookup());
        decoders = new RowDecoder[lookups.length];
        Arrays.setAll(decoders, filters::createDecoder);
        values = new long[lookups.length][0];
    }

    /** Looks up those of the first {@code kmerCount} fingerprints that the sampling selects. */
    void lookUpKmers(long[] fingerprints, int kmerCount) {
        int wordCount = filters.getShape().words();
        if (valueIndexes.length < kmerCount) {
            valueIndexes = new int[kmerCount + kmerCount / 16];
            selectedFingerprints = new long[valueIndexes.length * wordCount];
            Arrays.setAll(values, _ -> new long[valueIndexes.length]);
        }
        Sampling sampling = filters.getSampling();
        int selectedCount = 0;
        for (int kmer = 0; kmer < kmerCount; kmer++) {
            for (int word = 0; word < wordCount; word++) {
                selectedFingerprints[selectedCount * wordCount + word] = fingerprints[kmer * wordCount + word];
            }
            valueIndexes[kmer] = sampling.isSelected(fingerprints[kmer * wordCount]) ? selectedCount++ : NOT_SELECTED;
        }
        for (int filterIndex = 0; filterIndex < lookups.length; filterIndex++) {
            lookups[filterIndex].lookUp(selectedFingerprints, selectedCount, values[filterIndex]);
        }
    }

    /** Appends a k-mer's count in each sample: 1 or 0 without counts, and {@code NA} if it is not selected. */
    void appendCells(int kmer, TextBuffer row) {
        if (valueIndexes[kmer] == NOT_SELECTED) {
            for (int sample = 0; sample < filters.getSampleCount(); sample++) {
                row.appendTab().appendAscii('N').appendAscii('A');
            }
            return;
        }
        for (int filterIndex = 0, sample = 0; filterIndex < decoders.length; filterIndex++) {
            RowDecoder decoder = decoders[filterIndex];
            int cellCount = decoder.decodeRow(values[filterIndex][valueIndexes[kmer]]);
            int[] samples = decoder.getSamples();
            long[] counts = decoder.getCounts();
            for (int cell = 0, endSample = filters.getFirstSample(filterIndex + 1); sample < endSample; sample++) {
                row.appendTab().appendNumber(cell < cellCount && samples[cell] == sample ? counts[cell++] : 0);
            }
        }
    }
}
