package dev.podpool.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the directions that docs/architecture.md draws. Each module has one package below {@code dev.podpool}. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            // Micronaut generates these.
            .withImportOption(location -> !location.contains("/$"))
            .importPackages("dev.podpool");

    private static final String SCHEMAS = "events kafka client service";
    private static final String LIBRARIES = "allocator api commands config door formats kubernetes runtime";

    @ParameterizedTest(name = "{0} uses only {1}")
    @CsvSource({
        "events kafka client service, " + SCHEMAS,
        "api formats, formats",
        "cli, api formats",
        "allocator, formats events client",
        "config, formats " + SCHEMAS,
        "runtime, config formats " + SCHEMAS,
        "kubernetes door commands, " + LIBRARIES + " " + SCHEMAS,
        "request launcher reconciler, " + LIBRARIES + " " + SCHEMAS,
        "zuul runners kubelet operator, " + LIBRARIES + " " + SCHEMAS,
    })
    void arrowsPointDown(String modules, String allowed) {
        for (String module : modules.split(" ")) {
            List<String> used = PRODUCT.stream()
                    .filter(type -> moduleOf(type).equals(module))
                    .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                    .map(dependency -> moduleOf(dependency.getTargetClass()))
                    .distinct()
                    .toList();

            assertThat(used).as(module).isNotEmpty().isSubsetOf((module + " outside " + allowed).split(" "));
        }
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.podpool.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void theAllocatorsRulesKnowNeitherKafkaNorKubernetesNorHttp() {
        noClasses()
                .that()
                .resideInAPackage("dev.podpool.allocator..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "io.fabric8..", "io.micronaut..", "java.net..")
                .check(PRODUCT);
    }

    @Test
    void aNameMeansOneThing() {
        Map<String, List<String>> packagesByName = PRODUCT.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(groupingBy(JavaClass::getSimpleName, mapping(JavaClass::getPackageName, toList())));

        assertThat(packagesByName.entrySet())
                .filteredOn(name -> name.getValue().size() > 1)
                .isEmpty();
    }

    @Test
    void noModuleHoldsOverAQuarterOfTheCode() throws IOException {
        Map<String, Long> bytes;
        try (Stream<Path> files = Files.walk(Path.of(".."))) {
            bytes = files.map(Path::toString)
                    .filter(file -> file.matches("\\.\\./(?!testing/).*/src/main/java/.*\\.java"))
                    .collect(groupingBy(
                            file -> file.split("/src/")[0],
                            summingLong(file -> Path.of(file).toFile().length())));
        }
        long quarter = bytes.values().stream().mapToLong(Long::longValue).sum() / 4;

        assertThat(bytes)
                .hasSizeGreaterThan(4)
                .allSatisfy((module, size) -> assertThat(size).as(module).isLessThan(quarter));
    }

    private static String moduleOf(JavaClass type) {
        String name = type.getPackageName();
        return name.startsWith("dev.podpool.") ? name.split("\\.")[2] : "outside";
    }
}
