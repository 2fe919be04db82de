package kqf.pipelines.input;

import kqf.pipelines.index.RowDecoder;

/** Decodes the value of a filter of one sample, which is its count. */
final class CountDecoder implements RowDecoder {
    private final int[] samples = {0};
    private final long[] counts = new long[1];

    @Override
    public int decodeRow(long count) {
        counts[0] = count;
        return count == 0 ? 0 : 1;
    }

    @Override
    public int[] getSamples() {
        return samples;
    }

    @Override
    public long[] getCounts() {
        return counts;
    }
}
