package kqf.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import kqf.pipelines.KmerFilter;
import kqf.pipelines.Presence;
import kqf.pipelines.Query;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries of several samples: indexes, thresholds, identity, best alleles, matrices and sampling. */
class QueryCohortTest extends CommandTest {
    private static final List<String> SAMPLES = List.of("a", "b", "c");
    private static final String FILES = " ~/a.cqf ~/b.cqf ~/c.cqf";

    private final Dna dna = new Dna(19);
    private final String genome = dna.generateBases(6000);

    /** Counts reads of three related genomes, and writes queries of all degrees of similarity to them. */
    private void createSamplesAndQueries(int k) throws IOException {
        for (String sample : SAMPLES) {
            countSample(sample, k, dna.generateReads(dna.mutateBases(genome, 0.004), 800, 150, 0.003));
        }
        List<String> queries = new ArrayList<>(List.of("", "ACGT", dna.mutateBases(genome.repeat(8), 0.001)));
        for (int i = 0; i < 150; i++) {
            String read = dna.generateReads(genome, 1, 100 + i, 0.002).getFirst();
            // The misses lie at the start, which is looked up first, or at the end.
            queries.add(dna.generateBases(i / 2) + read);
            queries.add(read + "N" + dna.generateBases(i));
            queries.add(dna.generateBases(400));
        }
        writeFile("q.fa", Dna.formatFasta(queries));
    }

    private static double getNumber(Map<String, String> row, String column) {
        return row.get(column).equals("NA") ? Double.NaN : Double.parseDouble(row.get(column));
    }

    private static List<String> listKmers(String sequence, int k) {
        return IntStream.rangeClosed(0, sequence.length() - k)
                .mapToObj(offset -> Dna.toCanonical(sequence.substring(offset, offset + k)))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 45})
    void indexWithCountsGivesTheRowsOfItsFiles(int k) throws IOException {
        createSamplesAndQueries(k);
        runCommand("index --counts -o ~/all.kqi" + FILES);
        runCommand("index --counts -o ~/bc.kqi ~/b.cqf ~/c.cqf");
        for (String options : List.of(
                "-s ~/q.fa",
                "-s ~/q.fa --min-count auto --min-identity 0.99",
                "-s ~/q.fa --min-count 12 --best",
                "-s ~/q.fa --min-count 12 --per-kmer",
                "--min-count auto --kmer " + genome.substring(3000, 3000 + k))) {
            String expected = runCommand("query" + FILES + " " + options);
            assertThat(runCommand("query ~/all.kqi " + options)).as(options).isEqualTo(expected);
            assertThat(runCommand("query ~/a.cqf ~/bc.kqi " + options))
                    .as(options)
                    .isEqualTo(expected);
            assertThat(runCommand("query ~/all.kqi --exclude-samples b " + options))
                    .as(options)
                    .isEqualTo(runCommand("query ~/a.cqf ~/c.cqf " + options));
        }
        assertThat(runCommand("query ~/a.cqf ~/bc.kqi --samples c -s ~/q.fa"))
                .isEqualTo(runCommand("query ~/c.cqf -s ~/q.fa"));
        assertRejected(2, "query ~/all.kqi --samples d -s ~/q.fa", "--samples");
    }

    @ParameterizedTest
    @ValueSource(ints = {31, 45})
    void thresholdsOmitExactlyTheRowsBelowThem(int k) throws IOException {
        createSamplesAndQueries(k);
        runCommand("index ~/b.cqf ~/c.cqf -o ~/bc.kqi");
        runCommand("freeze --bits 8 --min-count 1 ~/a.cqf -o ~/a.xor");
        runCommand("freeze --bits 32 --prefilter --min-count 1 ~/a.cqf -o ~/prefiltered.xor");
        assertThat(runCommand("query -s ~/q.fa --matrix covered_bases ~/prefiltered.xor"))
                .isEqualTo(runCommand("query -s ~/q.fa --matrix covered_bases ~/a.cqf"));
        for (String filters : List.of("~/a.cqf ~/a.xor ~/bc.kqi", "~/prefiltered.xor")) {
            String query = "query -t 2 -s ~/q.fa " + filters;
            List<Map<String, String>> rows = parseTable(runCommand(query));
            for (double fraction : new double[] {0.1, 0.5, 0.75, 0.8, 1}) {
                assertThat(parseTable(runCommand(query + " --min-fraction " + fraction)))
                        .isNotEmpty()
                        .isEqualTo(rows.stream()
                                .filter(row -> getNumber(row, "hits") / getNumber(row, "kmers") >= fraction)
                                .toList());
            }
            for (double identity : new double[] {1e-30, 0.9, 0.993, 1}) {
                assertThat(parseTable(runCommand(query + " --min-identity " + identity)))
                        .isNotEmpty()
                        .isEqualTo(rows.stream()
                                .filter(row -> getNumber(row, "identity") >= identity)
                                .toList());
            }
        }
        assertRejected(2, "query ~/a.cqf -s ~/q.fa --min-identity 95", "--min-identity", "from 0 to 1");
        for (String option : List.of("--best", "--min-identity 0.9", "--matrix hits")) {
            assertRejected(2, "query ~/a.cqf -s ~/q.fa --per-kmer " + option, "whole sequences");
        }
    }

    @Test
    void identityEstimatesTheSubstitutionRateDespiteFalsePositives() throws IOException {
        String reference = dna.generateBases(200_000);
        countSample("s", 21, List.of(reference));
        runCommand("merge --fpr 0.1 ~/s.cqf -o ~/coarse.cqf");
        double[] identities = {1, 0.99, 0.95, 0.9};
        List<String> queries = new ArrayList<>();
        for (double identity : identities) {
            queries.add(dna.mutateBases(reference, 1 - identity));
        }
        queries.add("ACGT");
        writeFile("q.fa", Dna.formatFasta(queries));
        for (String filter : List.of("s.cqf", "coarse.cqf")) {
            List<Presence> rows = new ArrayList<>();
            new Query().run(List.of(resolveFile(filter)), List.of(resolveFile("q.fa")), rows::add);
            for (int i = 0; i < identities.length; i++) {
                assertThat(rows.get(i).identity()).as(filter).isCloseTo(identities[i], within(0.003));
            }
            assertThat(rows.getLast().identity()).isNaN();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {15, 40})
    void bestKeepsOneAlleleOfEachGene(int k) throws IOException {
        int alleleCount = 12;
        List<String> alleles = new ArrayList<>();
        for (int gene = 0; gene < 6; gene++) {
            alleles.add(dna.generateBases(500 + 37 * gene));
            while (alleles.size() % alleleCount != 0) {
                alleles.add(dna.mutateBases(alleles.get(gene * alleleCount + alleles.size() % alleleCount / 2), 0.004));
            }
        }
        // A duplicate on the other strand, a fragment, a tandem repeat, a fusion, and a query without k-mers.
        alleles.addAll(List.of(
                Dna.reverseComplement(alleles.get(3)),
                alleles.get(3).substring(100, 300),
                alleles.get(20).repeat(70),
                alleles.get(30) + alleles.get(40),
                "ACGT"));
        writeFile("q.fa", Dna.formatFasta(alleles));
        List<Map<String, Long>> counts = List.of(
                countSample("a", k, List.of(alleles.get(3), alleles.get(17), alleles.get(17), alleles.get(70))),
                countSample("b", k, List.of(dna.mutateBases(alleles.get(30) + alleles.get(45), 0.01))),
                countSample("c", k, dna.generateReads(String.join("", alleles.subList(8, 16)), 200, 150, 0.01)));
        runCommand("index -o ~/all.kqi" + FILES);
        for (String options : List.of(FILES, FILES + " --min-fraction 0.7", " ~/all.kqi")) {
            List<Map<String, String>> rows = parseTable(runCommand("query -s ~/q.fa" + options));
            Set<Map<String, String>> kept = new HashSet<>();
            for (int sample = 0; sample < SAMPLES.size(); sample++) {
                kept.addAll(selectBestRows(rows, SAMPLES.get(sample), counts.get(sample), alleles, k));
            }
            List<Map<String, String>> bestRows = parseTable(runCommand("query --best -t 2 -s ~/q.fa" + options));
            assertThat(bestRows).isEqualTo(rows.stream().filter(kept::contains).toList());
            assertThat(bestRows.stream().filter(row -> row.get("sample").equals("a")))
                    .extracting(row -> row.get("fraction"))
                    .containsExactly("1.000000", "1.000000", "1.000000");
        }
    }

    private static List<Map<String, String>> selectBestRows(
            List<Map<String, String>> rows, String sample, Map<String, Long> counts, List<String> queries, int k) {
        List<Map<String, String>> ranked = rows.stream()
                .filter(row -> row.get("sample").equals(sample) && getNumber(row, "hits") > 0)
                .sorted(Comparator.comparingDouble(
                                (Map<String, String> row) -> -getNumber(row, "hits") / getNumber(row, "kmers"))
                        .thenComparingDouble(row -> -getNumber(row, "hits")))
                .toList();
        List<Map<String, String>> kept = new ArrayList<>();
        Set<String> claimed = new HashSet<>();
        for (Map<String, String> row : ranked) {
            List<String> hits = listKmers(
                            queries.get(Integer.parseInt(row.get("query").substring(1))), k)
                    .stream()
                    .filter(counts::containsKey)
                    .toList();
            if (2 * hits.stream().filter(claimed::contains).count() <= hits.size()) {
                kept.add(row);
                claimed.addAll(hits);
            }
        }
        return kept;
    }

    @Test
    void bestRejectsQueriesThatExceedTheMemory() throws IOException {
        countSample("a", 31, List.of(genome));
        writeFile("q.fa", Dna.formatFasta(List.of(dna.generateBases(1_000_000))));
        assertRejected(2, "query --best -m 160M ~/a.cqf -s ~/q.fa", "--best", "--memory");
    }

    @Test
    void matrixHasOneColumnOfTheTable() throws IOException {
        createSamplesAndQueries(21);
        for (String options : List.of("", " --min-fraction 0.8", " --best")) {
            String query = "query -s ~/q.fa" + FILES + options;
            List<Map<String, String>> rows = parseTable(runCommand(query));
            for (String column : List.of("hits", "identity", "covered_bases", "median_count")) {
                String text = runCommand(query + " --matrix " + column);
                assertThat(text).startsWith("query\ta\tb\tc\n");
                List<Map<String, String>> matrix = parseTable(text);
                List<String> names =
                        matrix.stream().map(line -> line.remove("query")).toList();
                assertThat(names)
                        .isEqualTo(rows.stream()
                                .map(row -> row.get("query"))
                                .distinct()
                                .toList());
                for (Map<String, String> row : rows) {
                    assertThat(matrix.get(names.indexOf(row.get("query"))).remove(row.get("sample")))
                            .isEqualTo(row.get(column));
                }
                assertThat(matrix.stream().flatMap(line -> line.values().stream()))
                        .allMatch(omitted -> Double.parseDouble(omitted) == 0);
            }
        }
        assertRejected(2, "query ~/a.cqf -s ~/q.fa --matrix depth", "--matrix");
    }

    @Test
    void resultsThatExceedTheirBufferStayInOrder() throws IOException {
        countSample("a", 21, List.of(genome));
        StringBuilder queries = new StringBuilder();
        List<String> names = new ArrayList<>();
        for (int i = 0; i < 1200; i++) {
            names.add(i + "x".repeat(8000));
            String sequence = i % 500 == 1 ? genome.repeat(50) : genome.substring(i, i + 25);
            queries.append('>')
                    .append(names.getLast())
                    .append('\n')
                    .append(sequence)
                    .append('\n');
        }
        writeFile("q.fa", queries.toString());
        assertThat(parseTable(runCommand("query -t 2 -m 160M ~/a.cqf -s ~/q.fa")))
                .allMatch(row -> row.get("hits").equals("5") || getNumber(row, "length") == 50 * genome.length())
                .extracting(row -> row.get("query"))
                .isEqualTo(names);
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 45})
    void sampledFiltersCombineAtTheLargestScale(int k) throws IOException {
        Map<String, Long> counts = countSample("a", k, dna.generateReads(genome, 100, 150, 0.003));
        runCommand("merge --scaled 2 ~/a.cqf -o ~/half.cqf");
        runCommand("merge --scaled 8 ~/a.cqf -o ~/eighth.cqf");
        writeFile("q.fa", Dna.formatFasta(List.of(genome)));
        List<String> kmers = listKmers(genome, k);
        List<String> selected;
        try (KmerFilter filter = KmerFilter.open(resolveFile("eighth.cqf"))) {
            selected = kmers.stream().filter(filter::isSelected).toList();
        }
        assertThat(selected).hasSizeBetween(650, 850);
        String query = "query ~/a.cqf ~/half.cqf ~/eighth.cqf ";
        for (String options : List.of("", " --best", " --min-fraction 0.5")) {
            CommandResult result = tryCommand(query + "-s ~/q.fa" + options);
            assertThat(result.err()).contains("scaled 8");
            assertThat(parseTable(result.out()))
                    .hasSize(3)
                    .allSatisfy(row -> assertThat(row)
                            .containsEntry("kmers", "" + selected.size())
                            .containsEntry(
                                    "hits",
                                    ""
                                            + selected.stream()
                                                    .filter(counts::containsKey)
                                                    .count()));
        }
        for (String options : List.of("--per-kmer -s ~/q.fa", "--kmer " + String.join(" ", kmers.subList(0, 200)))) {
            assertThat(parseTable(runCommand(query + options)))
                    .hasSizeGreaterThanOrEqualTo(200)
                    .allSatisfy(row -> {
                        String kmer = Dna.toCanonical(row.get("kmer"));
                        assertThat(List.of(row.get("a"), row.get("half"), row.get("eighth")))
                                .containsOnly(selected.contains(kmer) ? "" + counts.getOrDefault(kmer, 0L) : "NA");
                    });
        }
    }
}
