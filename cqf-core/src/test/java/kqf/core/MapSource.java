package kqf.core;

import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import kqf.core.support.Bits;

/** The oracle: a sorted map as a source. */
public final class MapSource implements FingerprintSource {
    public final TreeMap<long[], Long> map = new TreeMap<>(Arrays::compareUnsigned);
    private final int bits;

    MapSource(int bits) {
        this.bits = bits;
    }

    /** Generates fingerprints, some with equal heads, and counts of up to {@code countBits} bits. */
    public static MapSource createRandom(SplittableRandom random, int bits, int sampleCount, int countBits) {
        MapSource source = new MapSource(bits);
        long[] previous = source.generateFingerprint(random);
        for (int i = 0; i < sampleCount; i++) {
            long[] fingerprint = source.generateFingerprint(random);
            if (bits > 64 && random.nextInt(8) == 0) {
                fingerprint[0] = previous[0];
            }
            source.map.put(fingerprint, Math.max(1, random.nextLong() >>> (63 - random.nextInt(countBits))));
            previous = fingerprint;
        }
        return source;
    }

    /** Reads a range of any source into a map. */
    static MapSource copyRange(FingerprintSource source, long first, long last) {
        Entries entries = new Entries(source.fingerprintBits());
        source.reader().read(first, last, entries);
        MapSource copy = new MapSource(source.fingerprintBits());
        for (int i = 0, words = entries.words(); i < entries.size(); i++) {
            long[] fingerprint = Arrays.copyOfRange(entries.fingerprints(), i * words, (i + 1) * words);
            if (!copy.map.isEmpty() && Arrays.compareUnsigned(copy.map.lastKey(), fingerprint) >= 0) {
                throw new AssertionError("entry " + i + " is not ascending");
            }
            copy.map.put(fingerprint, entries.counts()[i]);
        }
        return copy;
    }

    public long[] generateFingerprint(SplittableRandom random) {
        long[] fingerprint = random.longs(Bits.countWords(bits)).toArray();
        fingerprint[fingerprint.length - 1] &= Bits.createHighMask((bits - 1) % 64 + 1);
        return fingerprint;
    }

    @Override
    public int fingerprintBits() {
        return bits;
    }

    @Override
    public long work() {
        return map.size();
    }

    @Override
    public Reader reader() {
        return (first, last, destination) -> {
            for (Map.Entry<long[], Long> entry : map.tailMap(new long[] {first}).entrySet()) {
                if (Long.compareUnsigned(entry.getKey()[0], last) > 0) {
                    return;
                }
                destination.add(entry.getKey(), 0, entry.getValue());
            }
        };
    }

    /** Returns the entries as text, for comparing. */
    String formatEntries() {
        StringBuilder text = new StringBuilder();
        map.forEach(
                (key, count) -> text.append(Arrays.toString(key)).append(count).append('\n'));
        return text.toString();
    }
}
