package kqf.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Enforces the dependencies between packages that docs/design.md describes. */
class ArchitectureTest {
    /**
     * Each layer may use the layers after its colon, and whatever those may use. A row names only earlier rows, so the
     * graph is acyclic. The API puts value types and entry points in one package, which therefore has two layers.
     */
    private static final String LAYERS = """
            core.support:
            core: core.support
            core.source: core
            core.slot: core
            core.store: core
            core.writer: core.source core.slot core.store
            core.xor: core.source core.store
            core/facade: core.writer core.xor
            kmer.shape:
            kmer: kmer.shape
            io: core.support
            io.gzip:
            io.source: io io.gzip
            io.format: io.source
            io.sequence: io.format
            io.table: io.source
            pipelines/errors: core.support
            pipelines.support: pipelines/errors io.sequence core.store
            pipelines.profile: core pipelines.support
            pipelines.index: core/facade pipelines.support
            pipelines: pipelines.profile pipelines.index kmer
            pipelines.text: pipelines
            pipelines.plot: pipelines
            pipelines.input: pipelines
            pipelines.storage: pipelines.input
            pipelines.spill: core pipelines.support
            pipelines.count: pipelines.input pipelines.spill
            pipelines.merge: pipelines.input
            pipelines.lookup.batch: pipelines.input pipelines.text
            pipelines.lookup: pipelines.lookup.batch pipelines.merge pipelines.spill
            pipelines.query: pipelines.lookup
            pipelines.dump: pipelines.merge pipelines.text io.table
            pipelines.backend: pipelines.count pipelines.merge pipelines.storage
            pipelines.indexing: pipelines.backend
            pipelines/facade: pipelines.query pipelines.indexing pipelines.backend pipelines.dump pipelines.lookup pipelines.plot
            cli.option: pipelines/facade
            cli.command: cli.option
            cli: cli.command
            """;

    /** The classes whose layer is not the name of their package. */
    private static final Map<String, String> CLASS_PATTERN_BY_LAYER = Map.of(
            "core/facade",
            "core\\.(.*Filter|FilterSpec|MappedLookup|FilterWriter|BatchProcessor|KeyHash|.*Shard.*)",
            "pipelines/errors",
            "pipelines\\.OptionException",
            "pipelines/facade",
            "pipelines\\.(.*Pipeline|JointSpectrum|Classify|Compare|Count|Dump|Freeze|Import|Index|Merge|Profile|Query|Qv|Screen|.*Plot)");

    private static final int MAX_CLASSES_PER_PACKAGE = 27;

    /** The documented API is one package: a class for each command, and their options and results. */
    private static final String API_PACKAGE = "kqf.pipelines";

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-"))
            .importPackages("kqf");

    @Test
    void classesUseOnlyTheLayersBelowTheirOwn() {
        Map<String, Set<String>> allowedLayers = parseLayers();
        Set<String> violations = new TreeSet<>();
        for (JavaClass type : CLASSES) {
            for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
                JavaClass target = dependency.getTargetClass().getBaseComponentType();
                if (target.getName().startsWith("kqf.")
                        && !allowedLayers.getOrDefault(getLayer(type), Set.of()).contains(getLayer(target))) {
                    violations.add(type.getName() + " uses " + target.getName());
                }
            }
        }
        assertThat(violations).isEmpty();
    }

    @Test
    void packagesAreSmall() {
        Map<String, Long> classCounts = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .filter(type -> !type.getPackageName().equals(API_PACKAGE))
                .collect(groupingBy(JavaClass::getPackageName, counting()));
        assertThat(classCounts)
                .containsKey("kqf.core")
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(MAX_CLASSES_PER_PACKAGE));
    }

    @Test
    void librariesNeitherPrintNorExit() {
        noClasses()
                .that()
                .resideOutsideOfPackage("kqf.cli..")
                .should()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .check(CLASSES);
    }

    /** Returns the transitive closure of {@link #LAYERS}. */
    private static Map<String, Set<String>> parseLayers() {
        Map<String, Set<String>> allowedLayers = new HashMap<>();
        LAYERS.lines().map(row -> List.of(row.split("[: ]+"))).forEach(row -> {
            Set<String> closure = new HashSet<>(Set.of(row.getFirst()));
            row.stream().skip(1).forEach(layer -> closure.addAll(allowedLayers.get(layer)));
            allowedLayers.put(row.getFirst(), closure);
        });
        return allowedLayers;
    }

    private static String getLayer(JavaClass type) {
        String topLevelName = type.getName().replaceAll("^kqf\\.|\\$.*", "");
        return CLASS_PATTERN_BY_LAYER.entrySet().stream()
                .filter(layer -> topLevelName.matches(layer.getValue()) && topLevelName.split("\\.").length == 2)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(type.getPackageName().substring("kqf.".length()));
    }
}
