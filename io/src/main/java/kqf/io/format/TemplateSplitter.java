package kqf.io.format;

import static htsjdk.samtools.SAMFlag.FIRST_OF_PAIR;
import static htsjdk.samtools.SAMFlag.READ_PAIRED;
import static htsjdk.samtools.SAMFlag.SECONDARY_ALIGNMENT;
import static htsjdk.samtools.SAMFlag.SECOND_OF_PAIR;
import static htsjdk.samtools.SAMFlag.SUPPLEMENTARY_ALIGNMENT;

import java.util.Arrays;

/**
 * Divides consecutive alignment records into <em>templates</em>: the adjacent records of one name, among which there is
 * at most one primary record per mate. That limit separates the reads of a file whose names are all {@code *}.
 */
final class TemplateSplitter {
    private static final int MATE_FLAGS = FIRST_OF_PAIR.intValue() | SECOND_OF_PAIR.intValue();

    private final boolean splitsMates;
    private byte[] name = {};
    private int nameStart;
    private int nameEnd = -1;
    private int previousFlags;
    private int primaryCount;
    private int primaryFlags;

    /** Creates a splitter. If {@code splitsMates}, the records of each mate are a template of their own. */
    TemplateSplitter(boolean splitsMates) {
        this.splitsMates = splitsMates;
    }

    /** Adds the record named {@code bytes[start, end)}, which must not change, and returns whether it starts a template. */
    boolean addRecord(byte[] bytes, int start, int end, int flags) {
        int stemEnd = READ_PAIRED.isSet(flags) ? trimMateSuffix(bytes, start, end) : end;
        boolean isPrimary = SECONDARY_ALIGNMENT.isUnset(flags) && SUPPLEMENTARY_ALIGNMENT.isUnset(flags);
        boolean startsTemplate = nameEnd < 0
                || !Arrays.equals(name, nameStart, nameEnd, bytes, start, stemEnd)
                || (splitsMates && (flags & MATE_FLAGS) != (previousFlags & MATE_FLAGS))
                || (isPrimary && primaryCount > 0 && !completesPair(flags));
        if (startsTemplate) {
            name = bytes;
            nameStart = start;
            nameEnd = stemEnd;
            primaryCount = 0;
        }
        if (isPrimary) {
            primaryCount++;
            primaryFlags = flags;
        }
        previousFlags = flags;
        return startsTemplate;
    }

    /** Returns the number of primary records in the current template: 0, 1 or 2. */
    int getPrimaryCount() {
        return primaryCount;
    }

    /** Returns the end of the name {@code bytes[start, end)} without a trailing {@code /1} or {@code /2}. */
    static int trimMateSuffix(byte[] bytes, int start, int end) {
        return end - start > 2 && bytes[end - 2] == '/' && (bytes[end - 1] == '1' || bytes[end - 1] == '2')
                ? end - 2
                : end;
    }

    private boolean completesPair(int flags) {
        boolean isSameMate = Integer.bitCount(flags & MATE_FLAGS) == 1 && ((flags ^ primaryFlags) & MATE_FLAGS) == 0;
        return !splitsMates && primaryCount == 1 && READ_PAIRED.isSet(flags & primaryFlags) && !isSameMate;
    }
}
