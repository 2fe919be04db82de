package kqf.kmer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import kqf.kmer.shape.KmerShape;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FingerprinterTest {
    @Test
    void fingerprintOfStringDecodesToItsCanonicalKmer() {
        for (int k = 1; k <= KmerShape.MAX_K; k++) {
            KmerShape shape = new KmerShape(k, k % 5 != 0);
            String kmer = Strings.generateText(new SplittableRandom(k), k, "ACGTUacgtu");
            long[] fingerprint = Fingerprinter.computeFingerprint(kmer, shape);
            assertThat(fingerprint).isNotNull();
            new KmerHash(k).unhash(fingerprint, 1);
            assertThat(Strings.countKmers(kmer, shape)).containsOnlyKeys(KmerFormatter.toString(fingerprint, 0, k));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "AC", "ACGT", "ANG", "AC\u0141"})
    void rejectsOtherLengthsAndCharacters(String kmer) {
        assertThat(Fingerprinter.computeFingerprint(kmer, new KmerShape(3, true)))
                .isNull();
    }
}
