package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAccumulator;
import kqf.core.FingerprintSource;
import kqf.core.Resources;
import kqf.core.source.SizeEstimator;
import kqf.core.support.Bits;
import kqf.core.support.Workers;
import kqf.io.BadInputException;
import kqf.io.source.DecoderBudget;
import kqf.io.table.CountLimits;
import kqf.io.table.KmerTableReader;
import kqf.kmer.Fingerprinter;
import kqf.kmer.shape.KmerShape;
import kqf.kmer.shape.Sampling;
import kqf.pipelines.backend.LocalPendingFilter;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.backend.PendingFilter;
import kqf.pipelines.backend.SampleJob;
import kqf.pipelines.input.SequenceInput;
import kqf.pipelines.spill.EntrySorter;
import kqf.pipelines.spill.SpillBudget;

/**
 * Creates a {@link Sample} from KFF, or from a text dump of KMC or Jellyfish. The counts of equal k-mers are summed. The
 * provenance records the table's thresholds; a table that declares none and has no singleton has an unknown cutoff.
 * A table of sampled k-mers is recognised by their hashes, and gives a sampled filter.
 */
public final class Import extends SamplePipeline<Import> {
    private static final int BATCH_SIZE = 1 << 12;

    /** The decompressor's window may take this fraction of the memory. */
    private static final int DECODER_MEMORY_DIVISOR = 4;

    /** So many k-mers have a common hash bit only by selection: the probability of a coincidence is 2^-40. */
    private static final int MIN_KMERS_TO_INFER_SAMPLING = 40;

    private boolean stranded;

    /** Imports canonical k-mers. */
    public Import() {}

    /** Sets whether a k-mer and its reverse complement are stored separately. */
    public Import stranded(boolean stranded) {
        this.stranded = stranded;
        return this;
    }

    /** Imports one table. */
    public Written run(Path input, Path output) throws IOException {
        OutputPlan plan = OutputPlan.ofPath(output, filterOptions);
        plan.requireNoIndex();
        String name = plan.getSampleName();
        long decoderBytes = resources.memoryBytes() / DECODER_MEMORY_DIVISOR;
        try (Output out = Output.toFilter(output, List.of(input));
                KmerTableReader table =
                        KmerTableReader.open(input, DecoderBudget.createForIndependentInputs(decoderBytes, 1))) {
            if (stranded && table.findCanonical().orElse(false)) {
                throw BadInputException.of(
                        input.toString(), "its k-mers are canonical, so {stranded} cannot recover their strands");
            }
            KmerShape shape = new KmerShape(table.getK(), !stranded);
            Provenance requested = Provenance.of(name, shape)
                    .withScaled(filterOptions.sampling().scaled());
            long sizeBytes = SequenceInput.of(input).sizeBytes();
            SpillBudget budget = SpillBudget.of(
                    resources.withMemory(Math.max(Resources.MIN_MEMORY_BYTES, resources.memoryBytes() - decoderBytes)),
                    0);
            try (EntrySorter sorter = EntrySorter.create(
                    requested.getExactBits(),
                    Math.ceilDiv(sizeBytes / Long.BYTES, requested.sampling().scaled()),
                    budget)) {
                LongAccumulator commonHeadBits = new LongAccumulator((first, second) -> first & second, -1L);
                Workers.runLoops(
                        budget.threads(),
                        () -> new TableWorker(table, sizeBytes, requested, sorter.createWriter(), commonHeadBits));
                table.getSaturationCount()
                        .ifPresent(limit -> progress.reportWarning(input + ": counts of " + limit
                                + " are probably lower bounds, since the counter saturated there (KMC's -cs)"));
                Resources readResources = sorter.finishWriting(resources);
                Provenance selected = inferSampling(input, requested, sorter, commonHeadBits.get());
                FingerprintSource counts = requested.resample(input.toString(), sorter, selected.sampling());
                PendingFilter filter = new LocalPendingFilter(counts, sorter, out, readResources, progress, "writing");
                return SampleJob.writeFilter(
                        filter, createProvenance(selected, table), plan, sorter::getTotalCount, progress);
            }
        }
    }

    /**
     * Returns {@code requested}, or its sparser form if the table was sampled, which no table format records.
     *
     * @param commonHeadBits the bits that are set in every head of {@code stored}
     */
    private Provenance inferSampling(Path input, Provenance requested, FingerprintSource stored, long commonHeadBits)
            throws IOException {
        int furtherBits = Long.numberOfLeadingZeros(~commonHeadBits);
        if (furtherBits == 0
                || SizeEstimator.countEntries(stored, Bits.createHighMask(furtherBits), -1L)
                        < MIN_KMERS_TO_INFER_SAMPLING) {
            return requested;
        }
        int scaled =
                (int) Math.min(Math.scalb((double) requested.sampling().scaled(), furtherBits), Sampling.MAX_SCALED);
        progress.reportInfo(input + ": the table was sampled at scaled " + scaled + ", which the filter records");
        return requested.withScaled(scaled);
    }

    /** Adds the thresholds of a table that has been read to its end. */
    private static Provenance createProvenance(Provenance unfiltered, KmerTableReader table) {
        Optional<CountLimits> knownLimits = table.getCountLimits();
        if (knownLimits.isEmpty()) {
            return unfiltered.withLoss(Provenance.Loss.UNKNOWN_CUTOFF);
        }
        CountLimits limits = knownLimits.get();
        Provenance declared = unfiltered
                .withCountBounds(new CountBounds(limits.minCount(), limits.maxCount()))
                .withLossFlags(limits.lossFlags());
        if (declared.shape().canonical() && !table.findCanonical().orElse(true)) {
            // Summing the two strands is a merge of two inputs, each with the table's thresholds.
            return Provenance.ofMerge(
                    declared.name(), List.of(declared, declared), MergeRule.SUM, 1, Integer.MAX_VALUE, false);
        }
        return declared;
    }

    /** Reads batches from the shared table, and hashes the selected k-mers into the sorter. */
    private final class TableWorker implements Workers.Loop {
        private final KmerTableReader table;
        private final long sizeBytes;
        private final Fingerprinter fingerprinter;
        private final EntrySorter.Writer writer;
        private final Sampling sampling;
        private final int wordCount;
        private final LongAccumulator commonHeadBits;
        private final long[] kmers;
        private final long[] counts = new long[BATCH_SIZE];

        TableWorker(
                KmerTableReader table,
                long sizeBytes,
                Provenance provenance,
                EntrySorter.Writer writer,
                LongAccumulator commonHeadBits) {
            this.table = table;
            this.sizeBytes = sizeBytes;
            this.writer = writer;
            this.commonHeadBits = commonHeadBits;
            sampling = provenance.sampling();
            wordCount = provenance.shape().words();
            fingerprinter = new Fingerprinter(provenance.shape(), BATCH_SIZE);
            kmers = new long[BATCH_SIZE * wordCount];
        }

        @Override
        public boolean runStep() throws IOException {
            int kmerCount;
            synchronized (table) {
                kmerCount = table.read(kmers, counts);
                progress.update("reading", table.getBytesRead(), sizeBytes);
            }
            fingerprinter.apply(kmers, kmerCount);
            int selectedCount = sampling.isSampled() ? retainSelected(kmerCount) : kmerCount;
            long commonBits = -1L;
            for (int i = 0; i < selectedCount; i++) {
                commonBits &= kmers[i * wordCount];
            }
            commonHeadBits.accumulate(commonBits);
            writer.add(kmers, counts, selectedCount);
            return kmerCount > 0;
        }

        /** Compacts the batch to the stored form of its selected k-mers, and returns their number. */
        private int retainSelected(int kmerCount) {
            int selectedCount = 0;
            for (int i = 0; i < kmerCount; i++) {
                long head = kmers[i * wordCount];
                if (sampling.isSelected(head)) {
                    System.arraycopy(kmers, i * wordCount, kmers, selectedCount * wordCount, wordCount);
                    kmers[selectedCount * wordCount] = sampling.toStoredHead(head);
                    counts[selectedCount++] = counts[i];
                }
            }
            return selectedCount;
        }

        @Override
        public void finish() {
            writer.flush();
        }
    }
}
