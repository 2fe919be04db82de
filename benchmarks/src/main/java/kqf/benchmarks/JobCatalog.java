package kqf.benchmarks;

import static java.util.stream.Collectors.joining;
import static kqf.benchmarks.Workload.ASSEMBLY;
import static kqf.benchmarks.Workload.CHRX;
import static kqf.benchmarks.Workload.COHORT;
import static kqf.benchmarks.Workload.DEEP;
import static kqf.benchmarks.Workload.DEEP_BAM;
import static kqf.benchmarks.Workload.DEEP_GZ;
import static kqf.benchmarks.Workload.FRAGMENTS;
import static kqf.benchmarks.Workload.HIFI;
import static kqf.benchmarks.Workload.ILLUMINA_GZ;
import static kqf.benchmarks.Workload.NOISY;
import static kqf.benchmarks.Workload.PACBIO;
import static kqf.benchmarks.Workload.PACBIO_GZ;
import static kqf.benchmarks.Workload.PLASMIDS;
import static kqf.benchmarks.Workload.TINY;
import static kqf.benchmarks.Workload.WIDE;
import static kqf.benchmarks.Workload.WIDE10;
import static kqf.benchmarks.Workload.WIDE_GZ;

import java.util.List;
import java.util.stream.Stream;
import kqf.benchmarks.Job.Input;
import kqf.benchmarks.Job.Tool;

/** The table of jobs and targets. The scripts call the functions of {@code tools.sh}, which holds each tool's flags. */
final class JobCatalog {
    private static final String FILTER_SCRIPT = "run_kqf filter \"$@\" --unmatched /dev/null";

    private JobCatalog() {}

    static List<Job> listJobs() {
        Input deep1 = selectFiles(DEEP, "deep_1.fq");
        Input genomes = selectFiles(COHORT, "cohort/*.fa");
        Input plasmids = selectFiles(PLASMIDS, "plasmids/*.fa");
        Input wide = prepareDatabase("kqf", WIDE, "wide");
        Input wideKmc = prepareDatabase("kmc", WIDE, "wide");
        Input deep = prepareDatabase("kqf", DEEP, "deep");
        Input deepJellyfish = prepareDatabase("jellyfish", DEEP, "deep");
        Input reads = prepareFile(DEEP, "reads.fq", "head -n 400000 \"$DATA\"/deep_1.fq >reads.fq");
        Input gene = prepareFile(WIDE, "gene.fa", "concatenate_reads \"$DATA\"/wide_1.fq >gene.fa");
        Input genes = prepareFile(COHORT, "genes.fa", "extract_genes \"$DATA\"/cohort/*.fa >genes.fa");
        Input samples = prepareFile(COHORT, "cohort/*.cqf", "[[ -d cohort ]] || kqf_each cohort \"$DATA\"/cohort/*.fa");
        Input index = prepareFile(
                COHORT,
                "cohort.kqi",
                samples.preparation() + "; [[ -f cohort.kqi ]] || run_kqf index cohort/*.cqf -o cohort.kqi");
        Input histogram =
                prepareFile(WIDE, "wide.histo", wide.preparation() + "; kqf histo kqf/wide/db.cqf >wide.histo");
        Tool cohortMerge = new Tool("kqf merge", samples, "run_kqf merge \"$@\" -o out.cqf", "");
        Input frozenHost = prepareFile(CHRX, "chrx.xor", "kqf_freeze chrx \"$DATA\"/chrx.fa");
        Input screened = concatenateInputs(selectFiles(CHRX), deep1);
        Tool jellyfishQuery = new Tool(
                "jellyfish",
                concatenateInputs(reads, deepJellyfish),
                "jellyfish query -s \"$@\" >out",
                "count_positive 2 <out");

        Input deepText = prepareFile(DEEP, "deep.tsv", deep.preparation() + "; run_kqf dump kqf/deep/db.cqf >deep.tsv");
        Tool kmcUnion =
                new Tool("kmc_tools", prepareLanes("kmc"), "kmc_union out wide_1 wide_2", "summarize_spectrum kmc");
        // Fastmerge's histogram holds a k-mer or two too many.
        Tool fastkUnion = new Tool(
                        "Fastmerge", prepareLanes("fastk"), "fastk_union out wide_1 wide_2", "summarize_spectrum fastk")
                .withTolerance(1e-5);

        return List.of(
                createCountJob("tiny", selectFiles(TINY), 4, 0.33),
                createCountJob("deep", selectFiles(DEEP), 4, 4),
                createCountJob("deep.gz", selectFiles(DEEP_GZ), 4, 4),
                createCountJob("deep_1.gz", selectFiles(DEEP_GZ, "deep_1.fq.gz"), 4, 4),
                createCountJob("wide_1.gz", selectFiles(WIDE_GZ, "wide_1.fq.gz"), 4, 4)
                        .withSpeedUpTarget(8),
                createCountJob("wide", selectFiles(WIDE), 4, 4).withSpeedUpTarget(8),
                createCountJob("wide.gz", selectFiles(WIDE_GZ), 4, 4).withSpeedUpTarget(8),
                createCountJob("hifi", selectFiles(HIFI), 4, 4),
                createCountJob("noisy", selectFiles(NOISY), 2, 2),
                createCountJob("assembly", selectFiles(ASSEMBLY), 2, 2).withSpeedUpTarget(7),
                createCountJob("pacbio", selectFiles(PACBIO), 2, 2),
                createCountJob("chrx", selectFiles(CHRX), 2, 2),
                createCountJob("pacbio.gz", selectFiles(PACBIO_GZ), 2, 2),
                createCountJob("illumina.gz", selectFiles(ILLUMINA_GZ), 2, 0.33),
                createCountJob("deep_1.bam", selectFiles(DEEP_BAM), 4, 4),
                createCountJob("fragments", selectFiles(FRAGMENTS), 2, 2),
                new Job(
                                "count-cohort",
                                new Tool("kqf", genomes, "kqf_each . \"$@\"", "summarize_spectrum kqf"),
                                new Tool("kmc", genomes, "count_each kmc_count \"$@\"", "summarize_spectrum kmc")
                                        .withTarget(4),
                                new Tool("FastK", genomes, "count_each fastk_count \"$@\"", "summarize_spectrum fastk")
                                        .withTarget(4))
                        .withSpeedUpTarget(7),
                // KMC takes about a second for each file.
                new Job(
                        "count-plasmids",
                        new Tool("kqf", plasmids, "kqf_each . \"$@\"", ""),
                        new Tool("FastK", plasmids, "count_each fastk_count \"$@\"", "").withTarget(2)),
                new Job(
                        "count-solid",
                        new Tool(
                                "kqf",
                                selectFiles(WIDE),
                                "kqf_count out --min-count 2 \"$@\"",
                                "summarize_spectrum kqf"),
                        new Tool("kmc", selectFiles(WIDE), "MIN_COUNT=2 kmc_count out \"$@\"", "summarize_spectrum kmc")
                                .withTarget(4)),
                new Job(
                        "count-scaled",
                        new Tool("kqf", selectFiles(WIDE), "kqf_count out --scaled 64 \"$@\"", ""),
                        new Tool("ntcard", selectFiles(WIDE), "ntcard -t$THREADS -k$K -p out \"$@\"", "")
                                .withTarget(4)),
                createThreadsJob("deep_1", deep1),
                createThreadsJob("wide_1", selectFiles(WIDE, "wide_1.fq")),
                new Job(
                                "scale",
                                new Tool("kqf", selectFiles(WIDE10), "kqf_count out \"$@\"", ""),
                                new Tool(
                                                "kqf wide x10",
                                                selectFiles(WIDE),
                                                "for _ in {1..10}; do kqf_count out \"$@\"; done",
                                                "")
                                        .withTarget(0.77))
                        .asOptional(),
                new Job(
                                "merge",
                                new Tool(
                                        "kqf",
                                        prepareLanes("kqf"),
                                        "run_kqf merge \"$@\" -o out.cqf",
                                        "summarize_spectrum kqf"),
                                kmcUnion.withTarget(2),
                                fastkUnion.withTarget(2))
                        .withSpeedUpTarget(4),
                new Job(
                        "dump",
                        new Tool("kqf", wide, "run_kqf dump \"$@\" >out", "wc -l <out"),
                        new Tool("kmc_tools", wideKmc, "kmc_transform wide dump out", "wc -l <out").withTarget(2)),
                new Job(
                        "dump-discarded",
                        new Tool("kqf", wide, "run_kqf dump \"$@\" >/dev/null", ""),
                        new Tool("kmc_tools", wideKmc, "kmc_transform wide dump /dev/null", "").withTarget(2)),
                new Job(
                        "dump-sorted",
                        new Tool("kqf", prepareLane("kqf", 1), "run_kqf dump --sort \"$@\" >out", "checksum_dump <out"),
                        new Tool(
                                        "kmc_tools",
                                        prepareLane("kmc", 1),
                                        "kmc_transform wide_1 dump -s out",
                                        "checksum_dump <out")
                                .withTarget(1)),
                new Job(
                        "histo",
                        new Tool("kqf", wide, "kqf histo \"$@\" >out", "summarize_histogram <out"),
                        new Tool(
                                        "kmc_tools",
                                        wideKmc,
                                        "kmc_transform wide histogram out -cx65535",
                                        "summarize_histogram <out")
                                .withoutTarget()),
                new Job("info", new Tool("kqf", wide, "kqf info \"$@\" >out", "")),
                new Job("freeze", new Tool("kqf", wide, "run_kqf freeze --min-count 2 \"$@\" -o out.xor", "")),
                new Job(
                        "query-reads",
                        new Tool("kqf", concatenateInputs(reads, deep), "kqf_query \"$@\"", "sum_column 5 <out"),
                        jellyfishQuery.withTarget(10)),
                new Job(
                        "query-per-kmer",
                        new Tool(
                                "kqf",
                                concatenateInputs(reads, deep),
                                "kqf_query \"$@\" --per-kmer",
                                "count_positive 4 <out"),
                        jellyfishQuery.withoutTarget()),
                new Job("query-gene", new Tool("kqf", concatenateInputs(gene, wide), "kqf_query \"$@\"", "")),
                new Job(
                        "query-index",
                        new Tool("kqf", concatenateInputs(genes, index), "kqf_query \"$@\"", "sum_column 5 <out"),
                        new Tool(
                                        "kqf on 200 files",
                                        concatenateInputs(genes, samples),
                                        "kqf_query \"$@\"",
                                        "sum_column 5 <out")
                                .withTarget(10)),
                createCohortQueryJob("reads", "100000 150", index),
                createCohortQueryJob("genes", "10000 1000", index),
                // The frozen filter's false positives match a few more reads.
                new Job(
                        "screen",
                        new Tool("kqf", screened, "kqf_screen \"$@\"", "wc -l <matched.fq"),
                        new Tool("bbduk.sh", screened, "bbduk_screen \"$@\"", "wc -l <matched.fq")
                                .withTolerance(0.01)
                                .withTarget(3)),
                new Job(
                                "filter-gz",
                                new Tool(
                                        "kqf",
                                        concatenateInputs(frozenHost, selectFiles(DEEP_GZ)),
                                        "run_kqf filter \"$@\" --unmatched 1.fq.gz --unmatched 2.fq.gz",
                                        ""))
                        .withSpeedUpTarget(8),
                createFilterJob("exact", frozenHost, 6),
                createFilterJob(
                        "scaled", prepareFile(CHRX, "chrx8.xor", "kqf_freeze chrx8 --scaled 8 \"$DATA\"/chrx.fa"), 10),
                new Job("filter-matching", new Tool("kqf", concatenateInputs(deep, deep1), FILTER_SCRIPT, "")),
                new Job(
                                "index",
                                new Tool("kqf", samples, "run_kqf index \"$@\" -o out.kqi", ""),
                                cohortMerge.withTarget(1 / 1.5))
                        .withSpeedUpTarget(8),
                new Job("index-counts", new Tool("kqf", samples, "run_kqf index --counts \"$@\" -o out.kqi", "")),
                new Job(
                        "survey",
                        new Tool("kqf", genomes, "kqf_survey \"$@\"", ""),
                        new Tool("mash", genomes, "mash triangle -p $THREADS -k $K \"$@\" >out", "").withTarget(2.5)),
                new Job(
                        "profile",
                        new Tool("kqf", histogram, "kqf profile -k $K --plot out.svg \"$@\" >out", ""),
                        new Tool("genomescope.R", histogram, "genomescope.R -k $K -o out -i \"$@\"", "").withTarget(2)),
                new Job(
                        "compare",
                        new Tool("kqf", samples, "run_kqf compare \"$@\" >out", ""),
                        cohortMerge.withTarget(0.5)),
                new Job("import", new Tool("kqf", deepText, "run_kqf import \"$@\" -o out.cqf", "")),
                new Job(
                        "qv",
                        new Tool(
                                "kqf",
                                concatenateInputs(wide, selectFiles(CHRX)),
                                "run_kqf qv \"$@\" --min-count 2 >out",
                                "")),
                createApiCountJob("tiny", selectFiles(TINY)),
                createApiCountJob("deep", selectFiles(DEEP)),
                createApiCountJob("wide", selectFiles(WIDE)),
                new Job(
                        "api-merge",
                        new Tool("kqf API", prepareLanes("kqf"), "run_api merge \"$@\"", "summarize_spectrum kqf"),
                        kmcUnion.withoutTarget(),
                        fastkUnion.withoutTarget()),
                new Job(
                        "api-query",
                        new Tool("kqf API", concatenateInputs(reads, deep), "run_api query \"$@\" >out", "cat out"),
                        jellyfishQuery.withoutTarget()));
    }

    private static Job createFilterJob(String name, Input filter, double krakenTarget) {
        Input reads = selectFiles(DEEP, "deep_1.fq");
        Input database = prepareFile(CHRX, "kraken/*.k2d", "prepare_kraken \"$DATA\"/chrx.fa");
        return new Job(
                "filter-" + name,
                new Tool("kqf", concatenateInputs(filter, reads), FILTER_SCRIPT, ""),
                new Tool("kraken2", concatenateInputs(reads, database), "kraken_filter \"$@\"", "")
                        .withTarget(krakenTarget));
    }

    private static Job createCohortQueryJob(String name, String countAndLength, Input index) {
        String file = "cohort-" + name + ".fa";
        Input queries = prepareFile(
                COHORT, file, "extract_substrings " + countAndLength + " \"$DATA\"/cohort/s0_25.fa >" + file);
        Input cobsIndex = prepareFile(COHORT, "cohort.cobs_compact", "prepare_cobs \"$DATA\"/cohort");
        return new Job(
                "query-cohort-" + name,
                new Tool("kqf", concatenateInputs(queries, index), "kqf_query \"$@\" --min-fraction 0.8", ""),
                new Tool("cobs", concatenateInputs(queries, cobsIndex), "cobs_query \"$@\"", "").withTarget(4));
    }

    private static Job createThreadsJob(String name, Input input) {
        return new Job(
                "threads-" + name,
                createCounter("kqf", "kqf", input),
                new Tool("kqf -t 1", input, "THREADS=1 kqf_count out \"$@\"", "summarize_spectrum kqf").withTarget(1.8),
                new Tool("kqf on one core", input, "run_on_one_core kqf_count out \"$@\"", "summarize_spectrum kqf")
                        .withTarget(1.8));
    }

    private static Job createApiCountJob(String name, Input input) {
        return new Job(
                "api-count-" + name,
                new Tool("kqf API", input, "run_api count \"$@\"", "summarize_spectrum kqf"),
                createCounter("kmc", "kmc", input).withoutTarget(),
                createCounter("FastK", "fastk", input).withoutTarget());
    }

    private static Job createCountJob(String name, Input input, double kmcTarget, double fastkTarget) {
        return new Job(
                "count-" + name,
                createCounter("kqf", "kqf", input),
                createCounter("kmc", "kmc", input).withTarget(kmcTarget),
                createCounter("FastK", "fastk", input).withTarget(fastkTarget));
    }

    private static Tool createCounter(String label, String tool, Input input) {
        return new Tool(label, input, tool + "_count out \"$@\"", "summarize_spectrum " + tool);
    }

    private static Input selectFiles(Workload workload) {
        return selectFiles(workload, workload.getFiles().toArray(String[]::new));
    }

    private static Input selectFiles(Workload workload, String... names) {
        return new Input(
                Stream.of(names).map(name -> "\"$DATA\"/" + name).collect(joining(" ")), "", List.of(workload));
    }

    private static Input prepareFile(Workload workload, String files, String preparation) {
        return new Input("\"$PREPARED\"/" + files, preparation, List.of(workload));
    }

    /** A tool's database of the FASTQ files that begin with {@code stem}. */
    private static Input prepareDatabase(String tool, Workload workload, String stem) {
        String reads = stem.equals(workload.getLabel()) ? stem + "_[12].fq" : stem + ".fq";
        return prepareFile(
                workload, tool + "/" + stem + "/*", "prepare_database " + tool + " " + stem + " \"$DATA\"/" + reads);
    }

    private static Input prepareLane(String tool, int lane) {
        return prepareDatabase(tool, WIDE, "wide_" + lane);
    }

    private static Input prepareLanes(String tool) {
        return concatenateInputs(prepareLane(tool, 1), prepareLane(tool, 2));
    }

    private static Input concatenateInputs(Input first, Input second) {
        return new Input(
                first.files() + " " + second.files(),
                first.preparation() + "\n" + second.preparation(),
                Stream.concat(first.workloads().stream(), second.workloads().stream())
                        .toList());
    }
}
