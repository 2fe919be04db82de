package kqf.pipelines.backend;

import java.io.Serializable;
import java.nio.file.Path;
import kqf.io.format.ReadOptions;
import kqf.kmer.shape.KmerShape;
import kqf.pipelines.support.Preconditions;
import org.jspecify.annotations.Nullable;

/** The options that determine which k-mers are counted. */
public record CountOptions(int k, boolean stranded, int minQuality, int phredOffset) implements Serializable {
    /** Canonical 31-mers of any quality. */
    public static final CountOptions DEFAULT = new CountOptions(31, false, 0, 33);

    private static final int MAX_QUALITY = 93;

    /** Validates the options. */
    public CountOptions {
        Preconditions.requireInRange("k", k, 1, KmerShape.MAX_K);
        Preconditions.requireInRange("minQuality", minQuality, 0, MAX_QUALITY);
        Preconditions.require(
                phredOffset == 33 || phredOffset == 64, "{phredOffset} must be 33 or 64, not {}", phredOffset);
    }

    /** Returns k and the strand mode. */
    public KmerShape toShape() {
        return new KmerShape(k, !stranded);
    }

    /** Returns the options of the sequence readers, with a local CRAM {@code reference}. */
    public ReadOptions toReadOptions(@Nullable Path reference) {
        return ReadOptions.DEFAULT
                .withMinQuality(minQuality)
                .withPhredOffset(phredOffset)
                .withOriginalStrand(stranded)
                .withReference(reference);
    }
}
