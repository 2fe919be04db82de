package kqf.core.store;

import java.util.Arrays;
import java.util.Map;
import kqf.core.Spectrum;
import kqf.core.support.Bits;

/** The summary of a counting filter's file: these four fields, then the spectrum's pairs. */
public record FilterSummary(int fingerprintBits, int shardBits, long homes, long filledSlots, Spectrum spectrum) {
    private static final int FIXED_FIELD_COUNT = 4;

    public static FilterSummary decodeSummary(SectionFile file, SummarySection summary) {
        long[] fields = summary.fields;
        file.requireValid(fields.length >= FIXED_FIELD_COUNT && fields.length % 2 == 0, "the summary's size");
        file.requireValid(fields[0] >= 1 && fields[0] <= Bits.MAX_FINGERPRINT_BITS, "the fingerprint width");
        file.requireValid(
                fields[1] >= 0 && fields[1] < Math.min(fields[0], 31) && 1L << fields[1] <= file.getSectionCount(),
                "the number of shards");
        long[] pairs = Arrays.copyOfRange(fields, FIXED_FIELD_COUNT, fields.length);
        long remainingBits = file.getSizeBytes() * Byte.SIZE;
        for (int offset = 0; offset < pairs.length; offset += 2) {
            file.requireValid(
                    pairs[offset] > (offset == 0 ? 0 : pairs[offset - 2]) && pairs[offset + 1] > 0, "the spectrum");
            remainingBits -= pairs[offset + 1];
            file.requireValid(remainingBits >= 0, "the spectrum");
        }
        return new FilterSummary((int) fields[0], (int) fields[1], fields[2], fields[3], new Spectrum(pairs));
    }

    public SummarySection encodeSummary(Map<String, String> attributes) {
        long[] pairs = spectrum.pairs();
        long[] fields = {fingerprintBits, shardBits, homes, filledSlots};
        fields = Arrays.copyOf(fields, FIXED_FIELD_COUNT + pairs.length);
        System.arraycopy(pairs, 0, fields, FIXED_FIELD_COUNT, pairs.length);
        return new SummarySection(fields, attributes);
    }
}
