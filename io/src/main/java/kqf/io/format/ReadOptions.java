package kqf.io.format;

import java.nio.file.Path;
import kqf.io.sequence.SequenceReader;
import kqf.io.source.DecoderBudget;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link SequenceReader} converts records to segments.
 *
 * @param overlap bases that a segment repeats from the previous segment of its record; with k - 1, each k-mer is in
 *     exactly one segment
 * @param minQuality bases of a lower Phred quality become {@code N}; records without qualities are unaffected
 * @param phredOffset the character code of quality 0 in FASTQ
 * @param originalStrand whether reverse-strand alignments are reverse-complemented to the orientation of the read
 * @param reference the FASTA file that a CRAM input was compressed against
 * @param keepNames whether {@link SequenceBatch#getName} is available
 * @param keepText whether {@link SequenceBatch#getText} is available; records are then not segmented, and
 *     the adjacent alignments of one name are in one batch
 * @param splitMates whether, with {@code keepText}, the two mates of an alignment file are independent reads
 * @param budget the memory for long records, common to all readers that are opened with these options
 * @param decoderBudget the memory for decompression, likewise common to those readers
 */
public record ReadOptions(
        int overlap,
        int minQuality,
        int phredOffset,
        boolean originalStrand,
        @Nullable Path reference,
        boolean keepNames,
        boolean keepText,
        boolean splitMates,
        BufferBudget budget,
        DecoderBudget decoderBudget) {

    /** No overlap, every base, Phred+33, alignments as stored, and neither names nor text. */
    public static final ReadOptions DEFAULT = new ReadOptions(
            0, 0, 33, false, null, false, false, false, BufferBudget.UNLIMITED, DecoderBudget.UNLIMITED);

    /** Rejects negative numbers. */
    public ReadOptions {
        if (overlap < 0 || minQuality < 0 || phredOffset < 0) {
            throw new IllegalArgumentException("overlap, minQuality and phredOffset must not be negative: " + overlap
                    + ", " + minQuality + ", " + phredOffset);
        }
    }

    /** Returns these options with another {@link #overlap}. */
    public ReadOptions withOverlap(int overlap) {
        Builder copy = new Builder(this);
        copy.overlap = overlap;
        return copy.build();
    }

    /** Returns these options with another {@link #minQuality}. */
    public ReadOptions withMinQuality(int minQuality) {
        Builder copy = new Builder(this);
        copy.minQuality = minQuality;
        return copy.build();
    }

    /** Returns these options with another {@link #phredOffset}. */
    public ReadOptions withPhredOffset(int phredOffset) {
        Builder copy = new Builder(this);
        copy.phredOffset = phredOffset;
        return copy.build();
    }

    /** Returns these options with another {@link #originalStrand}. */
    public ReadOptions withOriginalStrand(boolean originalStrand) {
        Builder copy = new Builder(this);
        copy.originalStrand = originalStrand;
        return copy.build();
    }

    /** Returns these options with another {@link #reference}. */
    public ReadOptions withReference(@Nullable Path reference) {
        Builder copy = new Builder(this);
        copy.reference = reference;
        return copy.build();
    }

    /** Returns these options with another {@link #keepNames}. */
    public ReadOptions withKeepNames(boolean keepNames) {
        Builder copy = new Builder(this);
        copy.keepNames = keepNames;
        return copy.build();
    }

    /** Returns these options with another {@link #keepText}. */
    public ReadOptions withKeepText(boolean keepText) {
        Builder copy = new Builder(this);
        copy.keepText = keepText;
        return copy.build();
    }

    /** Returns these options with another {@link #splitMates}. */
    public ReadOptions withSplitMates(boolean splitMates) {
        Builder copy = new Builder(this);
        copy.splitMates = splitMates;
        return copy.build();
    }

    /**
     * Returns these options with a new {@link #budget} of {@code memoryBytes}. {@link SequenceReader#read} then blocks
     * while long records exceed it, so call {@link SequenceBatch#release} on a batch that is not read into next.
     */
    public ReadOptions withMemoryBytes(long memoryBytes) {
        Builder copy = new Builder(this);
        copy.budget = new BufferBudget(memoryBytes);
        return copy.build();
    }

    /** Returns these options with another {@link #decoderBudget}. */
    public ReadOptions withDecoderBudget(DecoderBudget decoderBudget) {
        Builder copy = new Builder(this);
        copy.decoderBudget = decoderBudget;
        return copy.build();
    }

    /** A mutable copy. */
    private static final class Builder {
        int overlap;
        int minQuality;
        int phredOffset;
        boolean originalStrand;

        @Nullable
        Path reference;

        boolean keepNames;
        boolean keepText;
        boolean splitMates;
        BufferBudget budget;
        DecoderBudget decoderBudget;

        Builder(ReadOptions options) {
            overlap = options.overlap;
            minQuality = options.minQuality;
            phredOffset = options.phredOffset;
            originalStrand = options.originalStrand;
            reference = options.reference;
            keepNames = options.keepNames;
            keepText = options.keepText;
            splitMates = options.splitMates;
            budget = options.budget;
            decoderBudget = options.decoderBudget;
        }

        ReadOptions build() {
            return new ReadOptions(
                    overlap,
                    minQuality,
                    phredOffset,
                    originalStrand,
                    reference,
                    keepNames,
                    keepText,
                    splitMates,
                    budget,
                    decoderBudget);
        }
    }
}
