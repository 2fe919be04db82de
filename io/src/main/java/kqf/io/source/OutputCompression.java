package kqf.io.source;

import com.github.luben.zstd.ZstdCompressCtx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Locale;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

/** The compression formats of outputs. In each, the concatenation of independent members is a valid file. */
public enum OutputCompression {
    BGZF(4 * BgzfCompressor.DATA_BYTES, 1 << 20),
    ZSTD(1 << 20, 3 << 20),
    BZIP2(880_000, 10 << 20),
    XZ(1 << 20, 10 << 20);

    /** The uncompressed size of every span but the last. */
    final int spanBytes;

    /** An upper bound on the working memory of one encoder. */
    final int encoderBytes;

    OutputCompression(int spanBytes, int encoderBytes) {
        this.spanBytes = spanBytes;
        this.encoderBytes = encoderBytes;
    }

    /** Returns the format that the extension of {@code fileName} denotes, in any case, or null for none. */
    public static @Nullable OutputCompression forFileName(String fileName) {
        return switch (fileName.substring(Math.max(0, fileName.lastIndexOf('.')))
                .toLowerCase(Locale.ROOT)) {
            case ".gz", ".bgz", ".bgzf" -> BGZF;
            case ".zst", ".zstd" -> ZSTD;
            case ".bz2" -> BZIP2;
            case ".xz" -> XZ;
            default -> null;
        };
    }

    /** Compresses {@code span[0, length)} with an encoder of its own, which is closed on return. */
    byte[] compressSpan(byte[] span, int length) throws IOException {
        if (this == BGZF) {
            try (BgzfCompressor compressor = new BgzfCompressor()) {
                return compressor.compress(span, 0, length);
            }
        }
        return Encoders.compressSpan(this, span, length);
    }

    /** A separate class, so that BGZF output loads no other codec. */
    private static final class Encoders {
        private static final int ZSTD_LEVEL = 3;

        /** The preset whose dictionary is the size of a span. */
        private static final int XZ_PRESET = 1;

        static byte[] compressSpan(OutputCompression compression, byte[] span, int length) throws IOException {
            if (compression == ZSTD) {
                ZstdLibrary.load();
                try (ZstdCompressCtx context = new ZstdCompressCtx()) {
                    return context.setLevel(ZSTD_LEVEL)
                            .setChecksum(true)
                            .compress(length == span.length ? span : Arrays.copyOf(span, length));
                }
            }
            ByteArrayOutputStream member = new ByteArrayOutputStream();
            try (OutputStream encoder = compression == XZ
                    ? new XZOutputStream(member, new LZMA2Options(XZ_PRESET))
                    : new BZip2CompressorOutputStream(member)) {
                encoder.write(span, 0, length);
            }
            return member.toByteArray();
        }
    }
}
