package kqf.core.writer;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Map;
import kqf.core.Spectrum;
import kqf.core.store.FileKind;
import kqf.core.store.FilterSummary;
import kqf.core.store.SectionBuffer;
import kqf.core.store.SectionFormat;
import kqf.core.store.SectionWriter;
import kqf.core.support.CountHistogram;

/** Concatenates the parts of {@link FilterPartWriter} into the bytes that a single writer produces. Not thread-safe. */
public final class FilterPartJoiner {
    private final SectionWriter out;
    private final Map<String, String> attributes;
    private final SectionBuffer section = new SectionBuffer();
    private final CountHistogram histogram = new CountHistogram();
    private byte[] storedBytes = new byte[0];
    private long homeCount;
    private long filledSlotCount;

    /** Writes the file header. */
    public FilterPartJoiner(WritableByteChannel out, Map<String, String> attributes) throws IOException {
        this.out = new SectionWriter(out, FileKind.COUNTING, SectionFormat.getRequiredVersion(attributes));
        this.attributes = attributes;
    }

    /** Appends the next part in ascending order, and verifies the checksums of its shards. */
    public void appendPart(InputStream part) throws IOException {
        DataInputStream in = new DataInputStream(part);
        for (int length = in.readInt(); length > 0; length = in.readInt()) {
            if (storedBytes.length < length) {
                storedBytes = new byte[length];
            }
            in.readFully(storedBytes, 0, length);
            section.addSection(MemorySegment.ofArray(storedBytes).asSlice(0, SectionFormat.computeDataBytes(length)));
            if (!section.getBytes().equals(ByteBuffer.wrap(storedBytes, 0, length))) {
                throw new IOException("checksum mismatch: a part of the output was damaged after it was written");
            }
            out.appendSections(section);
        }
        homeCount += in.readLong();
        filledSlotCount += in.readLong();
        for (int pairCount = in.readInt() / 2; pairCount > 0; pairCount--) {
            histogram.add(in.readLong(), in.readLong());
        }
    }

    /** Writes the summary and the footer, and returns the spectrum of the file. */
    public Spectrum finishFile(int fingerprintBits, int shardBits) throws IOException {
        Spectrum spectrum = new Spectrum(histogram.toPairs());
        out.finishFile(new FilterSummary(fingerprintBits, shardBits, homeCount, filledSlotCount, spectrum)
                .encodeSummary(attributes));
        return spectrum;
    }
}
