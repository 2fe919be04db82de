package kqf.pipelines;

import static kqf.core.store.SectionFormat.BLOCK_BYTES;
import static kqf.core.store.SectionFormat.FOOTER_BYTES;
import static kqf.core.store.SectionFormat.HEADER_BYTES;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kqf.core.Entries;
import kqf.core.FilterFileException;
import kqf.core.MappedFilter;
import kqf.core.Resources;
import kqf.core.XorFilter;
import kqf.core.store.FileKind;
import kqf.core.store.SectionFormat;
import kqf.core.support.Bits;
import kqf.io.BadInputException;

/**
 * A target for Jazzer: {@code --target_class=kqf.pipelines.FilterFileFuzzer}, with small filter files as the corpus. It
 * recomputes the checksums, so that mutations reach the parsers. Opening and verifying may then fail only with {@link
 * FilterFileException} or {@link BadInputException}, and in a file that passes, lookups must agree with iteration.
 */
public final class FilterFileFuzzer {
    private static final Resources ONE_THREAD = Resources.defaults().withThreads(1);

    private FilterFileFuzzer() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        Path file = Files.write(Files.createTempFile("kqf", null), recomputeChecksums(bytes.clone()));
        try {
            switch (FileKind.detectKind(file)) {
                case COUNTING -> {
                    try (MappedFilter filter = MappedFilter.open(file)) {
                        checkConsistency(filter);
                    }
                }
                case INDEX -> {
                    try (Cohort cohort = Cohort.open(file)) {
                        cohort.verify(ONE_THREAD);
                        new Compare().resources(ONE_THREAD).minCount(1).run(List.of(file));
                        new Dump().resources(ONE_THREAD).run(List.of(file), Output.to(OutputStream.nullOutputStream()));
                    }
                }
                case XOR -> {
                    try (XorFilter filter = XorFilter.open(file)) {
                        filter.verify(ONE_THREAD);
                        filter.bulkLookup().lookUp(new long[Bits.MAX_FINGERPRINT_BITS], 1, new long[1]);
                    }
                }
            }
            try (KmerFilter filter = KmerFilter.open(file)) {
                filter.createLookup().lookUp(new long[Bits.MAX_FINGERPRINT_BITS], 1, new long[1]);
            }
        } catch (FilterFileException | BadInputException | OptionException _) {
            // The only permitted failures.
        } finally {
            Files.delete(file);
        }
    }

    private static void checkConsistency(MappedFilter filter) {
        filter.verify(ONE_THREAD);
        Entries entries = new Entries(filter.fingerprintBits());
        filter.reader().read(0, -1, entries);
        long[] counts = new long[entries.size()];
        filter.bulkLookup().lookUp(entries.fingerprints(), entries.size(), counts);
        for (int i = 0; i < counts.length; i++) {
            long[] fingerprint = new long[entries.words()];
            System.arraycopy(entries.fingerprints(), i * fingerprint.length, fingerprint, 0, fingerprint.length);
            if (counts[i] != entries.counts()[i] || filter.countOfFingerprint(fingerprint) != counts[i]) {
                throw new AssertionError("entry " + i + " is listed with one count and found with another");
            }
        }
    }

    private static byte[] recomputeChecksums(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        try {
            writeChecksum(file, 0, HEADER_BYTES - Long.BYTES, HEADER_BYTES - Long.BYTES);
            int footer = bytes.length - FOOTER_BYTES;
            int directory = footer - (file.getInt(footer) + 1) * Long.BYTES;
            writeChecksum(file, directory, footer + Long.BYTES, footer + Long.BYTES);
            for (int entry = directory; entry < footer - Long.BYTES; entry += Long.BYTES) {
                int start = file.getInt(entry);
                int end = start + (int) SectionFormat.computeDataBytes((long) file.getInt(entry + Long.BYTES) - start);
                for (int block = start, checksumOffset = end;
                        block < end;
                        block += BLOCK_BYTES, checksumOffset += Long.BYTES) {
                    writeChecksum(file, block, Math.min(end, block + BLOCK_BYTES), checksumOffset);
                }
            }
        } catch (IndexOutOfBoundsException _) {
            // The directory is invalid, which the reader must detect too.
        }
        return bytes;
    }

    private static void writeChecksum(ByteBuffer file, int from, int to, int checksumOffset) {
        file.putLong(checksumOffset, SectionFormat.computeChecksum(file.slice(from, to - from)));
    }
}
