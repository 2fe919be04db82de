package kqf.io.format;

import htsjdk.samtools.SAMSequenceRecord;
import htsjdk.samtools.cram.ref.CRAMReferenceSource;
import htsjdk.samtools.reference.BlockCompressedIndexedFastaSequenceFile;
import htsjdk.samtools.reference.FastaSequenceIndex;
import htsjdk.samtools.reference.IndexedFastaSequenceFile;
import htsjdk.samtools.reference.ReferenceSequenceFile;
import htsjdk.samtools.reference.ReferenceSequenceFileFactory;
import htsjdk.samtools.seekablestream.SeekablePathStream;
import htsjdk.samtools.util.GZIIndex;
import htsjdk.samtools.util.IOUtil;
import htsjdk.samtools.util.SequenceUtil;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import kqf.io.BadInputException;
import kqf.io.source.FailureDetail;
import org.jspecify.annotations.Nullable;

/**
 * The reference of a CRAM input, from a local file only. Each sequence is checked against the CRAM header, because
 * htsjdk decodes slices that span several sequences with whatever bases it is given.
 */
final class CramReference implements CRAMReferenceSource, Closeable {
    private final String cramName;
    private final @Nullable Path path;
    private @Nullable ReferenceSequenceFile fasta;

    /** Unsorted reads access each sequence repeatedly. */
    private final Map<String, SoftReference<byte[]>> sequenceCache = new HashMap<>();

    CramReference(String cramName, @Nullable Path path) {
        this.cramName = cramName;
        this.path = path;
    }

    @Override
    public byte[] getReferenceBases(SAMSequenceRecord sequence, boolean tryNameVariants) {
        SoftReference<byte[]> cached = sequenceCache.get(sequence.getSequenceName());
        byte[] bases = cached == null ? null : cached.get();
        if (bases == null) {
            bases = loadSequence(sequence);
            sequenceCache.put(sequence.getSequenceName(), new SoftReference<>(bases));
        }
        return bases;
    }

    @Override
    public byte[] getReferenceBasesByRegion(SAMSequenceRecord sequence, int start, int length) {
        byte[] bases = getReferenceBases(sequence, false);
        return Arrays.copyOfRange(bases, start, (int) Math.min(bases.length, (long) start + length));
    }

    private byte[] loadSequence(SAMSequenceRecord sequence) {
        if (path == null) {
            throw createException(sequence, "this CRAM needs its reference FASTA; set {reference}");
        }
        if (!Files.isReadable(path)) {
            throw createException(sequence, "cannot read the reference {}", path);
        }
        Path indexPath = ReferenceSequenceFileFactory.getFastaIndexFileName(path);
        if (!Files.exists(indexPath)) {
            throw createException(sequence, "the reference {} has no index; run samtools faidx on it", path);
        }
        byte[] bases;
        try {
            if (fasta == null) {
                fasta = openFasta(path, indexPath);
            }
            bases = SequenceUtil.upperCase(
                    fasta.getSequence(sequence.getSequenceName()).getBases());
        } catch (IOException | RuntimeException e) {
            throw createException(
                    sequence, "cannot be read from the reference {}: {}", path, FailureDetail.describeFailure(e));
        }
        String md5 = sequence.getMd5();
        if (bases.length != sequence.getSequenceLength()
                || (md5 != null && !md5.equalsIgnoreCase(SequenceUtil.calculateMD5String(bases)))) {
            throw createException(sequence, "the reference {} is not the one that this CRAM was made with", path);
        }
        return bases;
    }

    /** Opens from streams, because htsjdk's constructors that take a path require a FASTA file extension. */
    private static ReferenceSequenceFile openFasta(Path path, Path indexPath) throws IOException {
        FastaSequenceIndex index = new FastaSequenceIndex(indexPath);
        if (!IOUtil.isBlockCompressed(path)) {
            return new IndexedFastaSequenceFile(path.toString(), new SeekablePathStream(path), index, null);
        }
        GZIIndex blockIndex = GZIIndex.loadIndex(GZIIndex.resolveIndexNameForBgzipFile(path));
        return new BlockCompressedIndexedFastaSequenceFile(
                path.toString(), new SeekablePathStream(path), index, null, blockIndex);
    }

    private UncheckedIOException createException(SAMSequenceRecord sequence, String template, Object... arguments) {
        Object[] allArguments = Stream.concat(Stream.of(sequence.getSequenceName()), Stream.of(arguments))
                .toArray();
        return new UncheckedIOException(BadInputException.of(cramName, "sequence {}: " + template, allArguments));
    }

    @Override
    public void close() throws IOException {
        if (fasta != null) {
            fasta.close();
        }
    }
}
