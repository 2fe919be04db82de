package kqf.pipelines.lookup.batch;

import java.util.Arrays;
import java.util.List;
import kqf.io.BadInputException;
import kqf.io.format.SequenceBatch;

/**
 * Recognizes mates by their names, which are equal or differ only in a <em>mate digit</em>: a single digit from 1 to 4
 * after a separator and an optional {@code R}, as in {@code a/1}, {@code a.3}, {@code a_R2} or {@code a/2_ACGT}.
 */
public final class MateNames {
    private static final String SEPARATORS = "/._:-";
    private static final int MAX_INSPECTED_PAIRS = 4;

    private MateNames() {}

    /**
     * Returns whether the first records of a file are unmistakably pairs. Serial numbers such as {@code run.1, run.2,
     * run.3, run.4} also differ in a mate digit, so all pairs must use the same two digits, and have distinct names.
     */
    static boolean isInterleaved(SequenceBatch chunk) {
        int pairCount = Math.min(MAX_INSPECTED_PAIRS, chunk.getSegmentCount() / 2);
        String firstDigits = "";
        for (int pair = 0; pair < pairCount; pair++) {
            byte[] first = copyName(chunk, 2 * pair);
            byte[] second = copyName(chunk, 2 * pair + 1);
            if (first.length == 0 || !areMates(first, 0, first.length, second, 0, second.length)) {
                return false;
            }
            int digitIndex = Arrays.mismatch(first, second);
            String digits = digitIndex < 0 ? "" : Character.toString(first[digitIndex]) + (char) second[digitIndex];
            if (pair == 0) {
                firstDigits = digits;
                boolean hasSlashSuffix =
                        digitIndex == first.length - 1 && digitIndex > 0 && first[digitIndex - 1] == '/';
                if (pairCount == 1) {
                    return hasSlashSuffix || digitIndex < 0;
                }
            } else if (!digits.equals(firstDigits) || Arrays.equals(first, copyName(chunk, 2 * pair - 2))) {
                return false;
            }
        }
        return pairCount > 0;
    }

    /**
     * Requires that the mates of each pair in a batch have matching names.
     *
     * @param fileNames the one interleaved file, or the two files of mates
     */
    public static void validatePairs(SegmentBatch batch, List<String> fileNames) throws BadInputException {
        for (int first = 0, second = 1; second < batch.getSegmentCount(); first += 2, second += 2) {
            if (!areMates(
                    batch.getNameArray(first),
                    batch.getNameStart(first),
                    batch.getNameEnd(first),
                    batch.getNameArray(second),
                    batch.getNameStart(second),
                    batch.getNameEnd(second))) {
                throw BadInputException.of(
                        fileNames.getLast(),
                        "mates are out of sync: record {} is {}, but its mate in {} is {}; if only the names differ,"
                                + " use {noNameCheck}"
                                + (fileNames.size() == 1 ? ", and for unpaired reads {interleaved}=false" : ""),
                        (batch.getFirstRecordIndex() + second) / fileNames.size() + 1,
                        RecordNames.decodeName(batch.copyName(second)),
                        fileNames.getFirst(),
                        RecordNames.decodeName(batch.copyName(first)));
            }
        }
    }

    private static boolean areMates(
            byte[] first, int firstStart, int firstEnd, byte[] second, int secondStart, int secondEnd) {
        if (firstEnd - firstStart != secondEnd - secondStart) {
            return false;
        }
        int offset = Arrays.mismatch(first, firstStart, firstEnd, second, secondStart, secondEnd);
        return offset < 0
                || (isMateDigit(first, firstStart, firstEnd, firstStart + offset)
                        && isMateDigit(second, secondStart, secondEnd, secondStart + offset)
                        && Arrays.equals(
                                first, firstStart + offset + 1, firstEnd, second, secondStart + offset + 1, secondEnd));
    }

    private static boolean isMateDigit(byte[] name, int start, int end, int index) {
        int separator = index > start && name[index - 1] == 'R' ? index - 2 : index - 1;
        return name[index] >= '1'
                && name[index] <= '4'
                && separator >= start
                && SEPARATORS.indexOf(name[separator]) >= 0
                && (index + 1 == end || name[index + 1] < '0' || name[index + 1] > '9');
    }

    private static byte[] copyName(SequenceBatch chunk, int chunkSegment) {
        return Arrays.copyOfRange(chunk.getNames(), chunk.nameStart(chunkSegment), chunk.nameEnd(chunkSegment));
    }
}
