package kqf.io.gzip;

import kqf.io.gzip.MemberFraming.Trailer;
import org.jspecify.annotations.Nullable;

/** Verifies each member's CRC-32 and length by combining the checksums of its segments, without reading their bytes. */
final class MemberVerifier {
    /** The CRC-32 polynomial. Here, as in the checksum, the highest bit is the coefficient of x^0. */
    private static final int POLYNOMIAL = 0xedb8_8320;

    private int crc;
    private int lengthModulo32Bits;
    private @Nullable GzipException mismatch;

    /** Takes the segments in order. After a mismatch, every call throws the same exception. */
    void verifySegment(Segment segment) throws GzipException {
        if (mismatch != null) {
            throw mismatch;
        }
        int start = segment.start;
        for (int i = 0; i < segment.trailers.size(); i++) {
            Trailer trailer = segment.trailers.get(i);
            appendChecksum(segment.getChecksum(i), trailer.outputEnd() - start);
            if (crc != trailer.crc() || lengthModulo32Bits != trailer.lengthModulo32Bits()) {
                String field = crc != trailer.crc() ? "checksum" : "length";
                mismatch = GzipException.createDamage(trailer.offset(), field + " mismatch in a member's trailer");
                throw mismatch;
            }
            crc = 0;
            lengthModulo32Bits = 0;
            start = trailer.outputEnd();
        }
        appendChecksum(segment.getChecksum(segment.trailers.size()), segment.end - start);
    }

    /** The CRC of a concatenation is that of its prefix times x^(8 * suffixBytes), plus that of its suffix. */
    private void appendChecksum(int suffixCrc, int suffixBytes) {
        int power = Integer.MIN_VALUE >>> Byte.SIZE;
        for (int exponent = suffixBytes; exponent != 0 && crc != 0; exponent >>>= 1) {
            if ((exponent & 1) != 0) {
                crc = multiplyPolynomials(crc, power);
            }
            power = multiplyPolynomials(power, power);
        }
        crc ^= suffixCrc;
        lengthModulo32Bits += suffixBytes;
    }

    private static int multiplyPolynomials(int left, int right) {
        int product = 0;
        for (int coefficients = left, term = right; coefficients != 0; coefficients <<= 1) {
            product ^= term & (coefficients >> 31);
            term = (term >>> 1) ^ (POLYNOMIAL & -(term & 1));
        }
        return product;
    }
}
