package kqf.pipelines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kqf.io.BadInputException;
import kqf.pipelines.backend.CountOptions;
import kqf.pipelines.backend.CountPlan;
import kqf.pipelines.backend.LocalBackend;
import kqf.pipelines.backend.MultiSampleCountJob;
import kqf.pipelines.backend.OutputPlan;
import kqf.pipelines.backend.SampleFiles;
import kqf.pipelines.backend.SampleJob;
import kqf.pipelines.storage.LocalFile;
import kqf.pipelines.storage.Location;
import org.jspecify.annotations.Nullable;

/**
 * Counts the k-mers of FASTA, FASTQ, SAM, BAM or CRAM files, plain or compressed, into a {@link Sample}. Counts are
 * exact and uncapped, and no size estimate is needed: data that exceeds the memory budget spills to the scratch
 * directory.
 */
public final class Count extends SamplePipeline<Count> {
    private CountOptions options = CountOptions.DEFAULT;
    private @Nullable Location reference;
    private boolean resume;

    /** Counts canonical 31-mers. */
    public Count() {}

    /** Sets k, from 1 to 256. */
    public Count k(int k) {
        options = new CountOptions(k, options.stranded(), options.minQuality(), options.phredOffset());
        return this;
    }

    /** Sets whether a k-mer and its reverse complement are counted separately, in the orientation of each read. */
    public Count stranded(boolean stranded) {
        options = new CountOptions(options.k(), stranded, options.minQuality(), options.phredOffset());
        return this;
    }

    /** Skips the k-mers with a base of lower Phred quality. Records without qualities are unaffected. */
    public Count minQuality(int minQuality) {
        options = new CountOptions(options.k(), options.stranded(), minQuality, options.phredOffset());
        return this;
    }

    /** Sets the character code of quality 0 in FASTQ: 33, the default, or 64. */
    public Count phredOffset(int phredOffset) {
        options = new CountOptions(options.k(), options.stranded(), options.minQuality(), phredOffset);
        return this;
    }

    /** Sets the FASTA file against which CRAM inputs were compressed. */
    public Count reference(Path fasta) {
        reference = new LocalFile(fasta);
        return this;
    }

    /** Sets whether {@link #runEach} skips the samples that it has already counted from the same inputs and options. */
    public Count resume(boolean resume) {
        this.resume = resume;
        return this;
    }

    /** Counts all {@code inputs} into one filter. */
    public Written run(List<Path> inputs, Path output) throws IOException {
        CountPlan plan = new CountPlan(
                LocalFile.ofPaths(inputs), options, reference, OutputPlan.ofPath(output, filterOptions), false);
        return SampleJob.runCount(new LocalBackend(resources), plan, progress);
    }

    /**
     * Counts the inputs of each sample into {@code NAME.cqf} in {@code directory}, which is created if necessary.
     * Samples run concurrently. Missing files, and names that collide or are not plain file names, are rejected first.
     *
     * @param samples the input files by sample name
     * @return the filters, in the iteration order of {@code samples}
     * @throws BadInputException after all other samples have been written, if the input of any sample is invalid; the
     *     failure of each such sample is a suppressed exception
     */
    public List<Written> runEach(Map<String, List<Path>> samples, Path directory) throws IOException {
        List<SampleFiles> sampleFiles = new ArrayList<>();
        samples.forEach((name, inputs) -> sampleFiles.add(new SampleFiles(
                name, LocalFile.ofPaths(inputs).stream().map(List::of).toList())));
        MultiSampleCountJob.Listener listener = new MultiSampleCountJob.Listener() {
            @Override
            public void reportFilter(Location output, Written written, boolean isSkipped) {
                progress.reportInfo(output + (isSkipped ? ": up to date" : ": written"));
            }

            @Override
            public void reportFailure(String sampleName, BadInputException failure) {
                progress.reportWarning("sample " + sampleName + " failed: " + failure.getMessage());
            }
        };
        OutputPlan output = OutputPlan.ofPath(directory, filterOptions);
        return new MultiSampleCountJob(new LocalBackend(resources), options, reference, output, progress, listener)
                .countSamples(sampleFiles, resume);
    }
}
