package kqf.core.store;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import kqf.core.support.FileIo;

/** Writes a file in the {@link SectionFormat}, front to back. Not thread-safe. */
public final class SectionWriter {
    private final WritableByteChannel out;
    private final int version;
    private final LongArrayList offsets = LongArrayList.of(SectionFormat.HEADER_BYTES);

    /** Writes the header of a version 1 file. */
    public SectionWriter(WritableByteChannel out, FileKind kind) throws IOException {
        this(out, kind, 1);
    }

    /** Writes the header; {@code version} is at least {@link SectionFormat#getRequiredVersion} of the attributes. */
    public SectionWriter(WritableByteChannel out, FileKind kind, int version) throws IOException {
        if (version < 1 || version > SectionFormat.MAX_VERSION) {
            throw new IllegalArgumentException(
                    "version must be from 1 to " + SectionFormat.MAX_VERSION + ", not " + version);
        }
        this.out = out;
        this.version = version;
        FileIo.writeFully(out, encodeHeader(kind, version));
    }

    static ByteBuffer encodeHeader(FileKind kind, int version) {
        ByteBuffer header = ByteBuffer.allocate(SectionFormat.HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.putLong(SectionFormat.MAGIC)
                .put(kind.tag.getBytes(StandardCharsets.US_ASCII))
                .putInt(version);
        return header.putLong(SectionFormat.computeChecksum(header.slice(0, header.position())))
                .flip();
    }

    /** Writes the buffer's sections and empties it. */
    public void appendSections(SectionBuffer sections) throws IOException {
        long start = offsets.topLong();
        for (int i = 0; i < sections.getEndOffsets().size(); i++) {
            offsets.add(start + sections.getEndOffsets().getInt(i));
        }
        FileIo.writeFully(out, sections.getBytes());
        sections.clear();
    }

    /** Writes the summary, directory and footer, and returns the file's size in bytes. */
    public long finishFile(SummarySection summary) throws IOException {
        int requiredVersion = SectionFormat.getRequiredVersion(summary.attributes);
        if (requiredVersion > version) {
            throw new IllegalArgumentException(
                    "the attributes require version " + requiredVersion + ", but the header has " + version);
        }
        SectionBuffer summaryBuffer = new SectionBuffer();
        summaryBuffer.addSection(summary.encodeSection());
        appendSections(summaryBuffer);
        ByteBuffer trailer = ByteBuffer.allocate(offsets.size() * Long.BYTES + SectionFormat.FOOTER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < offsets.size(); i++) {
            trailer.putLong(offsets.getLong(i));
        }
        trailer.putLong(offsets.size() - 1L);
        trailer.putLong(SectionFormat.computeChecksum(trailer.slice(0, trailer.position())));
        FileIo.writeFully(out, trailer.putLong(SectionFormat.MAGIC).flip());
        return offsets.topLong() + trailer.capacity();
    }
}
