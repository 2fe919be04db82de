package kqf.core.xor;

import java.lang.foreign.MemorySegment;
import kqf.core.BulkLookup;
import kqf.core.store.SectionFile;
import kqf.core.store.SectionFormat;

/**
 * A Bloom filter in an xor filter's file, of keys that each stand for many of its fingerprints. A key that is absent
 * proves that all of those are. Thread-safe.
 *
 * <p>A key sets five bits of one 64-bit word, so a lookup is one memory access. At 12 bits per key, about 1% of absent
 * keys pass. The words are stored in sections of {@link #SECTION_WORDS}, after the shards.
 */
public final class Prefilter {
    static final int BITS_PER_KEY = 12;
    static final int SECTION_BITS = 18;
    static final int SECTION_WORDS = 1 << SECTION_BITS;

    private static final int CHECKSUMS_PER_SECTION = SECTION_WORDS * Long.BYTES / SectionFormat.BLOCK_BYTES;
    private static final int BLOCK_KEYS = 1024;

    private final SectionFile file;
    private final int firstSection;
    private final long wordCount;

    /** All sections as one segment, whose checks the compiler can then move out of the probing loop. */
    private final MemorySegment table;

    /** Wraps the sections of {@code file} from {@code firstSection} on, and checks their sizes. */
    public Prefilter(SectionFile file, int firstSection, long wordCount) {
        this.file = file;
        this.firstSection = firstSection;
        this.wordCount = wordCount;
        for (int section = 0; section < countSections(wordCount); section++) {
            long expectedWords = Math.min(SECTION_WORDS, wordCount - (long) section * SECTION_WORDS);
            long sizeBytes = file.readUnverifiedSection(firstSection + section).byteSize();
            file.requireValid(sizeBytes == expectedWords * Long.BYTES, "the prefilter's size");
        }
        table = file.readUnverifiedTail(firstSection);
    }

    static long countSections(long wordCount) {
        return Math.ceilDiv(wordCount, SECTION_WORDS);
    }

    /** Sets the word index and the bit mask of {@code count} keys. On entry, {@code masks} holds the keys. */
    static void computeProbes(long[] masks, long[] wordIndexes, int count, long wordCount) {
        for (int i = 0; i < count; i++) {
            masks[i] = XorGeometry.mixBits(masks[i]);
        }
        for (int i = 0; i < count; i++) {
            long hash = masks[i];
            wordIndexes[i] = Math.unsignedMultiplyHigh(hash, wordCount);
            masks[i] =
                    1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18) | 1L << (hash >>> 24);
        }
    }

    /** Returns a lookup of keys, for one thread. It gives 1 for those that may be present, else 0. */
    public BulkLookup createLookup() {
        Lookup lookup = new Lookup();
        return (keys, count, values) -> file.runGuarded(() -> lookup.lookUp(keys, count, values));
    }

    private final class Lookup implements BulkLookup {
        private final long[] masks = new long[BLOCK_KEYS];
        private final long[] wordIndexes = new long[BLOCK_KEYS];
        private final long[] words = new long[BLOCK_KEYS];

        /** The number of lookups after which most checksum blocks have been accessed; negative once all are verified. */
        private long remainingSparseLookups = wordCount * Long.BYTES / SectionFormat.BLOCK_BYTES;

        @Override
        public void lookUp(long[] keys, int count, long[] values) {
            for (int first = 0; first < count; first += BLOCK_KEYS) {
                int blockCount = Math.min(BLOCK_KEYS, count - first);
                System.arraycopy(keys, first, masks, 0, blockCount);
                computeProbes(masks, wordIndexes, blockCount, wordCount);
                if (remainingSparseLookups >= 0) {
                    verifyWords(blockCount);
                }
                testWords(blockCount);
                System.arraycopy(masks, 0, values, first, blockCount);
            }
        }

        private void verifyWords(int count) {
            remainingSparseLookups -= count;
            if (remainingSparseLookups < 0) {
                for (int section = 0; section < countSections(wordCount); section++) {
                    file.readSection(firstSection + section);
                }
                return;
            }
            for (int i = 0; i < count; i++) {
                file.verifyBlock(firstSection + (int) (wordIndexes[i] >>> SECTION_BITS), getByteOffset(wordIndexes[i]));
            }
        }

        /** Replaces each mask by 1 if its word has all its bits, else 0. Overwrites the word indexes. */
        private void testWords(int count) {
            for (int i = 0; i < count; i++) {
                wordIndexes[i] =
                        (wordIndexes[i] + (wordIndexes[i] >>> SECTION_BITS) * CHECKSUMS_PER_SECTION) * Long.BYTES;
            }
            readWords(table, wordIndexes, words, count);
            for (int i = 0; i < count; i++) {
                long missingBits = masks[i] & ~words[i];
                masks[i] = ~(missingBits | -missingBits) >>> -1;
            }
        }

        /** The shorter this loop, the more of its cache misses overlap. */
        private static void readWords(MemorySegment table, long[] byteOffsets, long[] words, int count) {
            for (int i = 0; i < count; i++) {
                words[i] = table.get(SectionFormat.LONG, byteOffsets[i]);
            }
        }

        private static long getByteOffset(long wordIndex) {
            return (wordIndex & (SECTION_WORDS - 1)) * Long.BYTES;
        }
    }
}
