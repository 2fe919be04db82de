package kqf.io.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import htsjdk.samtools.SAMRecord;
import kqf.io.source.MalformedRecordException;
import org.jspecify.annotations.Nullable;

/**
 * Converts the SAM, BAM or CRAM records of one chunk to segments, one for each primary record. If the text is kept, the
 * segments of a template divide all of its records between them, so that none is lost.
 */
final class SamRecordConverter {
    private final ReadOptions options;
    private final SequenceBatch batch;
    private final TemplateSplitter templates;

    /** The record with the most bases among those of the template, until one is primary. */
    private @Nullable SAMRecord detachedRecord;

    private int templateStart;
    private int templateEnd;

    SamRecordConverter(ReadOptions options, SequenceBatch batch) {
        this.options = options;
        this.batch = batch;
        templates = new TemplateSplitter(options.splitMates());
    }

    /** Adds the record that occupies {@code [start, end)} of the chunk. */
    void addRecord(SAMRecord record, int start, int end) throws MalformedRecordException {
        if (options.keepText()) {
            addToTemplate(record, start, end);
        } else if (!record.isSecondaryOrSupplementary()) {
            addSegment(record);
        }
    }

    private void addToTemplate(SAMRecord record, int start, int end) throws MalformedRecordException {
        byte[] name = record.getReadName().getBytes(ISO_8859_1);
        if (templates.addRecord(name, 0, name.length, record.getFlags())) {
            finishTemplate();
            templateStart = start;
        }
        templateEnd = end;
        if (record.isSecondaryOrSupplementary()) {
            if (templates.getPrimaryCount() > 0) {
                batch.extendText(end);
            } else if (detachedRecord == null || record.getReadLength() > detachedRecord.getReadLength()) {
                detachedRecord = record;
            }
        } else if (templates.getPrimaryCount() == 1) {
            detachedRecord = null;
            boolean isOrphan = record.getReadPairedFlag() && !options.splitMates();
            addTextSegment(record, templateStart, isOrphan ? ReadRole.ORPHAN : ReadRole.SINGLE);
        } else {
            boolean isReversed = record.getFirstOfPairFlag() && !record.getSecondOfPairFlag();
            batch.setRole(batch.getSegmentCount() - 1, isReversed ? ReadRole.SECOND_MATE : ReadRole.FIRST_MATE);
            addTextSegment(record, start, isReversed ? ReadRole.FIRST_MATE : ReadRole.SECOND_MATE);
        }
    }

    /** Completes the current template. Call it after the last record. */
    void finishTemplate() throws MalformedRecordException {
        if (detachedRecord != null) {
            addTextSegment(detachedRecord, templateStart, ReadRole.DETACHED);
            detachedRecord = null;
        }
    }

    private void addTextSegment(SAMRecord record, int start, ReadRole role) throws MalformedRecordException {
        batch.setText(start, templateEnd);
        batch.setRole(batch.getSegmentCount(), role);
        addSegment(record);
    }

    private void addSegment(SAMRecord record) throws MalformedRecordException {
        byte[] read = record.getReadBases();
        byte[] qualities = record.getBaseQualities();
        if (qualities.length != 0 && qualities.length != read.length) {
            throw new MalformedRecordException("sequence and quality lengths differ");
        }
        int start = batch.getLength();
        int end = start + read.length;
        byte[] bases = batch.reserveBases(read.length + 1);
        System.arraycopy(read, 0, bases, start, read.length);
        SequenceAlphabet.validateBases(bases, start, end);
        if (options.minQuality() > 0) {
            for (int i = 0; i < qualities.length; i++) {
                bases[start + i] = (qualities[i] & 0xff) < options.minQuality() ? (byte) 'N' : read[i];
            }
        }
        if (options.originalStrand() && record.getReadNegativeStrandFlag()) {
            SequenceAlphabet.reverseComplement(bases, start, end);
        }
        if (options.keepNames()) {
            byte[] name = record.getReadName().getBytes(ISO_8859_1); // htsjdk maps each byte to one char.
            batch.setName(name, 0, name.length);
        }
        batch.addSegment(end);
    }
}
