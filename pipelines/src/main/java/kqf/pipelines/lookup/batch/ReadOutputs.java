package kqf.pipelines.lookup.batch;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import kqf.io.BadInputException;
import kqf.io.format.FileHeader;
import kqf.io.format.ReadRole;
import kqf.io.format.RecordTranscoder;
import kqf.io.format.SequenceFileType;
import kqf.io.source.MalformedRecordException;
import kqf.pipelines.OptionException;
import kqf.pipelines.Output;
import kqf.pipelines.support.OutputValidator;
import kqf.pipelines.support.Preconditions;
import kqf.pipelines.text.TextBuffer;

/**
 * The outputs of each class of reads. An output has the format that its name denotes, or else that of the input.
 * Records are copied byte for byte if the two are equal, and otherwise converted by the thread that appends them.
 */
public final class ReadOutputs {
    /** An input file, with the conversion to each type of its outputs that differs from its own. */
    private record Source(String name, FileHeader header, Map<SequenceFileType, RecordTranscoder.Factory> factories) {}

    private final List<Source> sources;

    /** Indexed by class, then by mate; empty for a class without outputs. */
    private final SequenceFileType[][] outputTypes;

    /**
     * Writes the header of every output.
     *
     * @param outputs for each class: no output, one for all its records, or one for each mate
     */
    public ReadOutputs(
            List<List<Output>> outputs, List<String> fileNames, List<FileHeader> headers, LookupBudget budget)
            throws IOException {
        sources = List.of(
                new Source(fileNames.getFirst(), headers.getFirst(), new EnumMap<>(SequenceFileType.class)),
                new Source(fileNames.getLast(), headers.getLast(), new EnumMap<>(SequenceFileType.class)));
        outputTypes = new SequenceFileType[outputs.size()][];
        for (int classIndex = 0; classIndex < outputTypes.length; classIndex++) {
            List<Output> files = outputs.get(classIndex);
            outputTypes[classIndex] = new SequenceFileType[files.isEmpty() ? 0 : 2];
            for (int mate = 0; mate < outputTypes[classIndex].length; mate++) {
                outputTypes[classIndex][mate] = prepareOutput(files, mate, budget);
            }
            if (files.size() == 1 && outputTypes[classIndex][0] != outputTypes[classIndex][1]) {
                throw OptionException.of(
                        "{}: one output cannot hold both FASTA and FASTQ; name it .fa or .bam, or give one for each mate",
                        files.getFirst().getPath());
            }
        }
    }

    private SequenceFileType prepareOutput(List<Output> files, int mate, LookupBudget budget) throws IOException {
        Output output = mate == 0 ? files.getFirst() : files.getLast();
        Source source = sources.get(mate);
        SequenceFileType type = Objects.requireNonNullElse(
                SequenceFileType.forExtension(OutputValidator.getExtension(output.getPath())), source.header.type());
        Preconditions.require(
                files.size() == 1 || !type.isAlignment(),
                "{}: {} holds both mates; give one output, or two that are named .fq or .fa",
                output.getPath(),
                type);
        try {
            if (type != source.header.type() && !source.factories.containsKey(type)) {
                source.factories.put(type, RecordTranscoder.createFactory(source.header, type));
            }
            if (mate == 0 && type.isAlignment()) {
                if (type == SequenceFileType.BAM) {
                    output.enableBgzf(budget.threadCount(), budget.inputBytes());
                }
                output.write(ByteBuffer.wrap(source.header.encode(type)));
            }
        } catch (MalformedRecordException e) {
            throw new BadInputException(source.name, "cannot be written as " + type + ": " + e.getMessage(), e);
        }
        return type;
    }

    /** Creates the appender of one thread. */
    public Appender createAppender() {
        return new Appender();
    }

    /** Appends reads to the buffers of their outputs. Not thread-safe. */
    public final class Appender {
        private final List<Map<SequenceFileType, RecordTranscoder>> transcoders =
                List.of(new EnumMap<>(SequenceFileType.class), new EnumMap<>(SequenceFileType.class));

        private Appender() {}

        /** Appends the pair or single read at {@code firstSegment} to {@code buffers}, one for each output of its class. */
        public void appendRead(SegmentBatch batch, int firstSegment, int classIndex, TextBuffer[] buffers)
                throws BadInputException {
            if (buffers.length == 0) {
                return;
            }
            SequenceFileType[] types = outputTypes[classIndex];
            ReadRole role = batch.getRole(firstSegment);
            if (role.isMate()) {
                // Alignments keep their order. In FASTA and FASTQ the order is what identifies the first mate.
                int swap = role == ReadRole.SECOND_MATE && !types[0].isAlignment() ? 1 : 0;
                appendSegment(batch, firstSegment + swap, 0, types[0], buffers[0]);
                appendSegment(batch, firstSegment + 1 - swap, 1, types[1], buffers[buffers.length - 1]);
            } else if (buffers.length == 1 || role == ReadRole.DETACHED) {
                appendSegment(batch, firstSegment, 0, types[0], buffers[0]);
            } else {
                throw BadInputException.of(
                        sources.getFirst().name,
                        "read {} has no mate, so it cannot be written to two files of mates; give one output",
                        RecordNames.decodeName(batch.copyName(firstSegment)));
            }
        }

        private void appendSegment(SegmentBatch batch, int segment, int mate, SequenceFileType type, TextBuffer buffer)
                throws BadInputException {
            Source source = sources.get(mate);
            if (type == source.header.type()) {
                batch.appendText(segment, buffer);
                return;
            }
            RecordTranscoder transcoder = transcoders
                    .get(mate)
                    .computeIfAbsent(
                            type,
                            _ -> Objects.requireNonNull(source.factories.get(type))
                                    .createTranscoder());
            try {
                buffer.appendBytes(batch.transcodeSegment(segment, transcoder));
            } catch (MalformedRecordException e) {
                throw BadInputException.of(
                        source.name,
                        "read {} cannot be written as {}: {}",
                        RecordNames.decodeName(batch.copyName(segment)),
                        type,
                        String.valueOf(e.getMessage()));
            }
        }
    }
}
