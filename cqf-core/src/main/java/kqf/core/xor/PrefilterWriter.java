package kqf.core.xor;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import kqf.core.Entries;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.source.Sources;
import kqf.core.source.WindowReader;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionWriter;
import kqf.core.support.PrefixRanges;
import kqf.core.support.Workers;

/**
 * Builds a {@link Prefilter} on all threads. The {@link XorWriter} fills it while it reads the source for its shards. Only
 * a table that exceeds half of the memory takes further passes over the source, one for each part. Single-use.
 */
public final class PrefilterWriter {
    private static final VarHandle WORDS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int MAX_SECTIONS_PER_PASS = Integer.MAX_VALUE / Prefilter.SECTION_WORDS;
    private static final long WINDOW_BYTES = 1 << 20;

    private final FingerprintSource source;
    private final long wordCount;
    private final UnaryOperator<ObjIntConsumer<long[]>> mapperFactory;
    private final Resources resources;

    /** The part of the table that the current pass fills, from {@link #firstWord} on. */
    private final long[] words;

    private long firstWord;

    /**
     * Creates a writer.
     *
     * @param keyCount the expected number of distinct keys, which sets the size
     * @param mapperFactory given a consumer of keys, creates one thread's consumer of fingerprints that passes their keys
     *     to it; each receives a batch, which it may overwrite, and its size
     */
    public PrefilterWriter(
            FingerprintSource source,
            long keyCount,
            UnaryOperator<ObjIntConsumer<long[]>> mapperFactory,
            Resources resources) {
        this.source = source;
        this.mapperFactory = mapperFactory;
        this.resources = resources;
        wordCount = keyCount * Prefilter.BITS_PER_KEY / Long.SIZE + 1;
        long sectionsPerPass = Math.clamp(
                resources.memoryBytes() / 2 / Long.BYTES / Prefilter.SECTION_WORDS, 1, MAX_SECTIONS_PER_PASS);
        words = new long[(int) Math.min(sectionsPerPass * Prefilter.SECTION_WORDS, wordCount)];
    }

    /** Returns the resources that the table leaves. */
    Resources getRemainingResources() {
        return resources.withMemory(
                Math.max(Resources.MIN_MEMORY_BYTES, resources.memoryBytes() - (long) words.length * Long.BYTES));
    }

    /** Creates one thread's consumer that adds the keys of some entries, which it overwrites, to the current pass. */
    Consumer<Entries> createInserter() {
        ObjIntConsumer<long[]> mapper = mapperFactory.apply(new KeyInserter()::insertKeys);
        return entries -> mapper.accept(entries.fingerprints(), entries.size());
    }

    /** Appends the sections to {@code out}, once the first pass is complete, and returns the number of words. */
    long writeSections(SectionWriter out) throws IOException {
        SectionBuffer section = new SectionBuffer();
        for (long word = 0; word < wordCount; word += Prefilter.SECTION_WORDS) {
            if (word == firstWord + words.length) {
                runPass(word);
            }
            int from = (int) (word - firstWord);
            int count = (int) Math.min(Prefilter.SECTION_WORDS, wordCount - word);
            section.addSection(Arrays.copyOfRange(words, from, from + count), count);
            out.appendSections(section);
        }
        return wordCount;
    }

    private void runPass(long passStart) throws IOException {
        firstWord = passStart;
        Arrays.fill(words, 0);
        PrefixRanges tasks = Sources.createTaskRanges(source);
        int workerCount = getRemainingResources().computeWorkerCount(source.readerBytes() + WINDOW_BYTES);
        Workers.runTasks(workerCount, tasks.getCount(), () -> {
            WindowReader reader = new WindowReader(source);
            Consumer<Entries> inserter = createInserter();
            return task -> reader.forEachWindow(tasks.getFirstHead(task), tasks.getLastHead(task), inserter);
        });
    }

    private final class KeyInserter {
        private long[] wordIndexes = {};
        private long[] storedWords = {};

        void insertKeys(long[] keys, int count) {
            if (wordIndexes.length < count) {
                wordIndexes = new long[keys.length];
                storedWords = new long[keys.length];
            }
            Prefilter.computeProbes(keys, wordIndexes, count, wordCount);
            int probeCount = words.length == wordCount ? count : retainProbesOfPass(keys, count);
            readWords(probeCount);
            setBits(keys, retainMissingProbes(keys, probeCount));
        }

        /** Also makes the indexes relative to {@link #words}. */
        private int retainProbesOfPass(long[] masks, int count) {
            int retainedCount = 0;
            for (int i = 0; i < count; i++) {
                long index = wordIndexes[i] - firstWord;
                wordIndexes[retainedCount] = index;
                masks[retainedCount] = masks[i];
                retainedCount += (int) ((~index & (index - words.length)) >>> -1);
            }
            return retainedCount;
        }

        /** The shorter this loop, the more of its cache misses overlap. */
        private void readWords(int count) {
            for (int i = 0; i < count; i++) {
                storedWords[i] = words[(int) wordIndexes[i]];
            }
        }

        /** Most keys are duplicates, which need no atomic update. A stale read only causes a redundant one. */
        private int retainMissingProbes(long[] masks, int count) {
            int missingCount = 0;
            for (int i = 0; i < count; i++) {
                long missingBits = masks[i] & ~storedWords[i];
                wordIndexes[missingCount] = wordIndexes[i];
                masks[missingCount] = missingBits;
                missingCount += (int) ((missingBits | -missingBits) >>> -1);
            }
            return missingCount;
        }

        private void setBits(long[] masks, int count) {
            for (int i = 0; i < count; i++) {
                long _ = (long) WORDS.getAndBitwiseOr(words, (int) wordIndexes[i], masks[i]);
            }
        }
    }
}
