package kqf.pipelines.lookup.batch;

import kqf.io.BadInputException;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadRole;
import kqf.pipelines.Progress;

/** Verifies that the mates of a SAM, BAM or CRAM file are adjacent, and counts the records apart from their read. */
final class AlignmentPairing {
    private final String fileName;

    /** Only then is a mate that is not adjacent known to be absent from the file. */
    private final boolean isGroupedByName;

    private boolean hasPairs;
    private boolean hasSingleReads;
    private long detachedCount;

    AlignmentPairing(String fileName, FileHeader header) {
        this.fileName = fileName;
        isGroupedByName = header.isGroupedByName();
    }

    /** Inspects the last segment of {@code batch}, which starts a template, and returns whether its mate follows. */
    boolean addTemplate(SegmentBatch batch) throws BadInputException {
        int segment = batch.getSegmentCount() - 1;
        ReadRole role = batch.getRole(segment);
        if (role == ReadRole.ORPHAN && !isGroupedByName) {
            throw BadInputException.of(
                    fileName,
                    "the mate of read {} is not adjacent to it, as in a file sorted by coordinate; group the records"
                            + " with samtools collate, or use {interleaved}=false to treat each mate as a single read",
                    RecordNames.decodeName(batch.copyName(segment)));
        }
        detachedCount += role == ReadRole.DETACHED ? 1 : 0;
        hasPairs |= role.isMate();
        hasSingleReads |= role == ReadRole.SINGLE || role == ReadRole.ORPHAN;
        return role.isMate();
    }

    boolean hasOnlyPairs() {
        return hasPairs && !hasSingleReads;
    }

    /** Warns if any record could not follow its primary record. Call it at the end of the input. */
    void reportDetachedRecords(Progress progress) {
        if (detachedCount > 0) {
            progress.reportWarning(fileName + ": " + detachedCount + " secondary or supplementary alignments are not"
                    + " adjacent to their primary record, and were assigned by their own bases; samtools collate"
                    + " groups the records of each read");
            detachedCount = 0;
        }
    }
}
