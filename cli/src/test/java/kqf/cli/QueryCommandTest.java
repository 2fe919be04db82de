package kqf.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import kqf.core.Resources;
import kqf.pipelines.Query;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryCommandTest extends CommandTest {
    private final Dna dna = new Dna(3);
    private final String genome = dna.generateBases(5000);

    @ParameterizedTest
    @ValueSource(ints = {11, 31, 90})
    void rowsAgreeWithAMap(int k) throws IOException {
        List<String> reads = new ArrayList<>(dna.generateReads(genome, 200, 200, 0.002));
        reads.add("A".repeat(900));
        Map<String, Long> counts = countSample("s", k, reads);
        runCommand("freeze --bits 32 --min-count 2 ~/s.cqf -o ~/s.xor");
        // The longest spans several chunks, and the small memory splits it across batches.
        List<String> queries = List.of(
                genome,
                "",
                "ACGT",
                dna.generateBases(300),
                genome.substring(0, 150) + "N" + genome.substring(400, 600),
                dna.mutateBases(genome.repeat(70), 0.01),
                "T".repeat(200));
        writeFile("q.fa", Dna.formatFasta(queries));
        List<Map<String, String>> rows =
                parseTable(runCommand("query -t 3 -m 160M --min-count 2 ~/s.cqf ~/s.xor -s ~/q.fa"));
        List<String> perKmer = new ArrayList<>(List.of("query\tposition\tkmer\ts"));
        assertThat(rows).hasSize(2 * queries.size());
        for (int queryIndex = 0; queryIndex < queries.size(); queryIndex++) {
            String query = queries.get(queryIndex);
            List<Long> hits = new ArrayList<>();
            BitSet covered = new BitSet();
            int kmers = 0;
            for (int offset = 0; offset + k <= query.length(); offset++) {
                String kmer = query.substring(offset, offset + k);
                long count = counts.getOrDefault(Dna.toCanonical(kmer), 0L);
                if (!kmer.contains("N")) {
                    kmers++;
                    perKmer.add("s" + queryIndex + "\t" + (offset + 1) + "\t" + kmer + "\t" + count);
                }
                if (count >= 2) {
                    hits.add(count);
                    covered.set(offset, offset + k);
                }
            }
            for (Map<String, String> row : rows.subList(2 * queryIndex, 2 * queryIndex + 2)) {
                assertThat(row)
                        .containsEntry("query", "s" + queryIndex)
                        .containsEntry("length", "" + query.length())
                        .containsEntry("kmers", "" + kmers)
                        .containsEntry("hits", "" + hits.size())
                        .containsEntry("fraction", kmers == 0 ? "NA" : formatDecimal((double) hits.size() / kmers))
                        .containsEntry("covered_bases", "" + covered.cardinality());
            }
            hits.sort(null);
            assertThat(Double.parseDouble(rows.get(2 * queryIndex).get("median_count")))
                    .isEqualTo(
                            hits.isEmpty() ? 0 : (hits.get((hits.size() - 1) / 2) + hits.get(hits.size() / 2)) / 2.0);
            assertThat(rows.get(2 * queryIndex + 1))
                    .containsEntry("median_count", "NA")
                    .containsEntry("fpr", "2.32831E-10");
        }
        assertThat(runCommand("query -t 3 -m 160M --per-kmer ~/s.cqf -s ~/q.fa")
                        .lines()
                        .toList())
                .isEqualTo(perKmer);
        assertThat(parseTable(runCommand("query --min-fraction 1 ~/s.cqf -s ~/q.fa")))
                .extracting(row -> row.get("query"))
                .contains("s6")
                .doesNotContain("s1", "s3", "s5");
    }

    @Test
    void listenerReceivesTheRowsOfTheTableAtAnyThreadCount() throws IOException {
        countSample("a", 31, dna.generateReads(genome, 200, 200, 0.002));
        countSample("b", 31, List.of(genome.substring(2000)));
        runCommand("index ~/a.cqf ~/b.cqf -o ~/both.kqi");
        List<String> queries = new ArrayList<>(dna.generateReads(genome, 3000, 150, 0.01));
        queries.add(1000, genome.repeat(120));
        queries.add(1001, genome.repeat(60));
        writeFile("q.fa", Dna.formatFasta(queries));
        String expected = runCommand("query -t 1 ~/a.cqf ~/both.kqi -s ~/q.fa");
        assertThat(runCommand("query -t 5 -m 200M ~/a.cqf ~/both.kqi -s ~/q.fa"))
                .isEqualTo(expected);
        List<String> rows = new ArrayList<>();
        new Query()
                .resources(Resources.defaults().withThreads(3).withMemory(80 << 20))
                .run(
                        List.of(resolveFile("a.cqf"), resolveFile("both.kqi")),
                        List.of(resolveFile("q.fa")),
                        row -> rows.add(row.query() + row.sample() + row.length() + " " + row.coveredBases()));
        assertThat(rows)
                .hasSize(3 * queries.size())
                .isEqualTo(parseTable(expected).stream()
                        .map(row -> row.get("query") + row.get("sample") + row.get("length") + " "
                                + row.get("covered_bases"))
                        .toList());
    }

    /** Each range of the genome is in another range of the samples. */
    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void indexOfManySamplesGivesTheRowsOfTheirFiles(int scaled) throws IOException {
        StringBuilder sequenceFiles = new StringBuilder();
        StringBuilder filterFiles = new StringBuilder();
        for (int sample = 0; sample < 140; sample++) {
            String strain = dna.mutateBases(genome.substring(20 * sample, 20 * sample + 1500), 0.01);
            writeFile("s" + sample + ".fa", Dna.formatFasta(List.of(strain, strain.substring(9 * sample))));
            sequenceFiles.append(" ~/s" + sample + ".fa");
            filterFiles.append(" ~/filters/s" + sample + ".cqf");
        }
        runCommand("count --each --scaled " + scaled + sequenceFiles + " -o ~/filters");
        runCommand("index --counts" + filterFiles + " -o ~/counts.kqi");
        runCommand("index" + filterFiles + " -o ~/presence.kqi");
        List<String> queries = new ArrayList<>(dna.generateReads(genome, 60, 200, 0.005));
        queries.addAll(List.of("", genome, genome.substring(100, 300) + "N" + genome.substring(3900, 4200)));
        writeFile("q.fa", Dna.formatFasta(queries));
        for (String options : List.of(" -s ~/q.fa", " -s ~/q.fa --min-fraction 0.5 --exclude-samples s0,s70")) {
            String expected = runCommand("query" + filterFiles + options);
            assertThat(expected.lines().count()).isGreaterThan(500);
            assertThat(runCommand("query ~/counts.kqi" + options)).isEqualTo(expected);
            String matrixOptions = options + " --matrix covered_bases";
            assertThat(runCommand("query ~/presence.kqi" + matrixOptions))
                    .isEqualTo(runCommand("query" + filterFiles + matrixOptions));
        }
    }

    @Test
    void choosesAndReportsACutoffForEachSample() throws IOException {
        String deepGenome = dna.generateBases(30_000);
        Map<String, Long> counts = countSample("deep", 21, dna.generateReads(deepGenome, 8000, 150, 0.005));
        countSample("assembly", 21, List.of(deepGenome));
        String error = counts.keySet().stream()
                .filter(kmer -> counts.get(kmer) == 1)
                .findFirst()
                .orElseThrow();
        String genomic = deepGenome.substring(9000, 9021);
        CommandResult outcome =
                tryCommand("query --min-count auto ~/deep.cqf ~/assembly.cqf --kmer " + error + " " + genomic);
        assertThat(outcome.out().lines().skip(1))
                .containsExactly(error + "\t0\t0", genomic + "\t" + counts.get(Dna.toCanonical(genomic)) + "\t1");
        assertThat(outcome.err()).contains("deep: automatic minimum count", "assembly: automatic minimum count 1");
    }

    @Test
    void warnsOfEmptyFilesAndOfQueriesWithoutAKmer() throws IOException {
        countSample("s", 31, List.of(genome));
        writeFile("empty.fa", "");
        writeFile("q.fa", ">gene\n" + genome + "\n>primer\nACGT\n>gap\n" + "N".repeat(600_000) + "\n");
        assertThat(tryCommand("query -q --min-fraction 0.8 ~/s.cqf -s ~/empty.fa -s ~/q.fa")
                        .err())
                .hasLineCount(2)
                .contains("empty.fa: the input is empty", "2 of 3 sequences", "no 31-mer: primer, gap");
        assertRejected(2, "query ~/s.cqf -s ~/q.fa -s ~/./q.fa", "given twice");
    }

    @Test
    void namesThatAreNotUtf8StayDistinct() throws IOException {
        countSample("s", 4, List.of("AAAAC"));
        Files.writeString(resolveFile("q.fa"), ">g\u00e9\nAAAA\n>g\u00e8\nAAAA\n", ISO_8859_1);
        for (String options : List.of("", " --per-kmer")) {
            runCommand("query ~/s.cqf -s ~/q.fa -o ~/rows.tsv" + options);
            assertThat(parseTable(Files.readString(resolveFile("rows.tsv"), ISO_8859_1)))
                    .extracting(row -> row.get("query"))
                    .containsExactly("g\u00e9", "g\u00e8");
        }
        List<String> names = new ArrayList<>();
        new Query().run(List.of(resolveFile("s.cqf")), List.of(resolveFile("q.fa")), row -> names.add(row.query()));
        assertThat(names).containsExactly("g\\xe9", "g\\xe8");
    }

    private static String formatDecimal(double value) {
        return String.format(Locale.ROOT, "%.6f", value);
    }

    @Test
    void looksUpSingleKmersOnEitherStrand() throws IOException {
        countSample("a", 4, List.of("AAAAAC"));
        countSample("b", 4, List.of("GTTT"));
        assertThat(runCommand("query ~/a.cqf ~/b.cqf --kmer uuuu --kmer AAAC CCCC"))
                .isEqualTo("kmer\ta\tb\nuuuu\t2\t0\nAAAC\t1\t1\nCCCC\t0\t0\n");
        assertRejected(2, "query ~/a.cqf --kmer AAAAA", "takes 4 of");
        assertRejected(2, "query ~/a.cqf --kmer AANA", "takes 4 of");
        assertRejected(2, "query ~/a.cqf", "-s or --kmer");
    }

    @Test
    void rejectsACutoffThatOnlySomeMergedInputsMeet() throws IOException {
        countSample("all", 4, List.of("AAAAAC"));
        runCommand("merge --min-count 2 ~/all.cqf -o ~/solid.cqf");
        runCommand("merge ~/all.cqf ~/solid.cqf -o ~/mixed.cqf");
        runCommand("freeze --min-count 1 ~/mixed.cqf -o ~/mixed.xor");
        runCommand("index ~/mixed.cqf -o ~/mixed.kqi");
        assertRejected(3, "query --min-count 2 ~/mixed.xor --kmer AAAC", "keeps no counts");
        assertRejected(3, "query --min-count 2 ~/mixed.kqi --kmer AAAC", "keeps no counts");
    }

    /** Asserts that a filter's measured false positives are within 10% of its reported rate, and returns that rate. */
    private double verifyFalsePositiveRate(String filter) {
        Map<String, String> row =
                parseTable(runCommand("query -s ~/absent.fa " + filter)).getFirst();
        double rate = Double.parseDouble(row.get("fpr"));
        assertThat(Double.parseDouble(row.get("fraction")) / rate).as(filter).isBetween(0.9, 1.1);
        return rate;
    }

    @ParameterizedTest
    @ValueSource(ints = {31, 70})
    void approximateFiltersMeetTheirReportedRate(int k) throws IOException {
        Map<String, Long> counts = countSample("s", k, dna.generateReads(genome, 300, 200, 0.005));
        writeFile("absent.fa", Dna.formatFasta(List.of(dna.generateBases(1_000_000))));
        runCommand("count --fpr 0.02 ~/s.fa -o ~/coarse.cqf -k " + k);
        runCommand("merge --fpr 0.003 ~/s.cqf -o ~/fine.cqf");
        runCommand("merge ~/coarse.cqf ~/fine.cqf ~/s.cqf -o ~/all.cqf");
        runCommand("freeze --min-count 1 --bits 8 ~/fine.cqf -o ~/fine.xor");
        double coarse = verifyFalsePositiveRate("~/coarse.cqf");
        assertThat(coarse).isBetween(0.009, 0.02).isEqualTo(verifyFalsePositiveRate("~/all.cqf"));
        assertThat(verifyFalsePositiveRate("~/fine.xor") - verifyFalsePositiveRate("~/fine.cqf"))
                .isBetween(0.0038, 0.0040);
        for (Map<String, String> row :
                parseTable(runCommand("query --per-kmer -s ~/s.fa ~/coarse.cqf ~/all.cqf ~/fine.xor"))) {
            long count = counts.get(Dna.toCanonical(row.get("kmer")));
            assertThat(Long.parseLong(row.get("coarse"))).isGreaterThanOrEqualTo(count);
            assertThat(Long.parseLong(row.get("all"))).isGreaterThanOrEqualTo(3 * count);
            assertThat(row).containsEntry("fine", "1");
        }
        assertRejected(3, "dump ~/coarse.cqf", "approximate", "list");
        assertRejected(
                3, "merge ~/s.cqf --subtract ~/coarse.cqf -o ~/m.cqf", "coarse.cqf: it is approximate", "--subtract");
        assertRejected(3, "merge ~/s.cqf ~/coarse.cqf --counts min -o ~/m.cqf", "too low");
        assertRejected(3, "merge ~/s.cqf ~/coarse.cqf --max-samples 1 -o ~/m.cqf", "upper bound");
        assertRejected(3, "compare ~/s.cqf ~/coarse.cqf", "approximate");
        assertRejected(3, "qv --min-count 2 ~/coarse.cqf ~/s.fa", "approximate");
        assertRejected(2, "merge --fpr 0.0001 ~/coarse.cqf -o ~/m.cqf", "cannot be met");
    }
}
