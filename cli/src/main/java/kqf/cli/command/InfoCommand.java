package kqf.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Output;
import kqf.pipelines.input.InputValidator;
import kqf.pipelines.support.DisplayNames;
import kqf.pipelines.text.OutputBuffer;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kqf info}. */
@CommandLine.Command(description = "Describe filter files.", footer = "  kqf info --verify sample.cqf sample.xor")
public final class InfoCommand extends TableCommand {
    @Parameters(arity = "1..*", paramLabel = "FILTER", description = "Any .cqf, .xor or .kqi files.")
    private List<Path> inputs = new ArrayList<>();

    @Option(names = "--json", description = "Print one JSON object per line instead of a table.")
    private boolean json;

    @Option(names = "--samples", description = "Print the figures and thresholds of each sample, also of an index.")
    private boolean listsSamples;

    @Option(names = "--verify", description = "Check every checksum and invariant, and add run and cluster lengths.")
    private boolean verify;

    @Override
    List<Path> getInputs() {
        return inputs;
    }

    @Override
    long estimateWorkBytes() {
        return verify ? super.estimateWorkBytes() : 0;
    }

    @Override
    void writeTable(Output out, OutputBuffer rows) throws IOException {
        List<Map<String, Optional<?>>> records = readRecords();
        if (records.stream().anyMatch(fields -> !Optional.of(1).equals(fields.get("scaled")))) {
            printSummary(
                    "where scaled is above 1, genome_size is an estimate, and the other figures describe the sampled k-mers");
        }
        RecordTable.writeRecords(records, json, rows);
    }

    /** Returns the fields of each file, or of each sample. Only one file is open at a time. */
    private List<Map<String, Optional<?>>> readRecords() throws IOException {
        InputValidator.requireDistinctFiles(inputs);
        List<Map<String, Optional<?>>> records = new ArrayList<>();
        List<String> names = new ArrayList<>();
        List<String> paths = new ArrayList<>();
        for (Path input : inputs) {
            try (KmerFilter filter = KmerFilter.open(input)) {
                Map<String, Optional<?>> diagnostics =
                        verify ? FilterInfo.describeDiagnostics(filter.verify(getResources())) : Map.of();
                if (listsSamples) {
                    for (int sampleIndex = 0; sampleIndex < filter.samples().size(); sampleIndex++) {
                        records.add(FilterInfo.describeSample(filter, sampleIndex));
                        names.add(filter.samples().get(sampleIndex));
                        paths.add(filter.getSamplePath(names.getLast()));
                    }
                } else {
                    records.add(FilterInfo.describeFilter(filter));
                    records.getLast().putAll(diagnostics);
                    names.add(filter.provenance().name());
                    paths.add(input.toString());
                }
            }
        }
        List<String> displayNames = DisplayNames.replaceDuplicates(names, paths);
        for (int i = 0; i < records.size(); i++) {
            records.get(i).put("name", Optional.of(displayNames.get(i)));
        }
        return records;
    }
}
