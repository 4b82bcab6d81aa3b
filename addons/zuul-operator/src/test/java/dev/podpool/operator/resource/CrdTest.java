package dev.podpool.operator.resource;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class CrdTest {
    @Test
    @SuppressWarnings("unchecked")
    void theCommittedCrdIsTheOneThatTheJavaTypesGive() throws IOException {
        Path generated = Path.of("target/zuuls.operator.zuul-ci.org-v1.yml").toAbsolutePath();

        new CRDGenerator()
                .customResourceClasses(Zuul.class)
                .withMinQuotes(true)
                .withPostProcessor(new WithRetiredVersion())
                .inOutputDir(generated.getParent().toFile())
                .generate();

        assertThat(Files.readString(Path.of("../../deploy/crds/zuuls.yaml")))
                .as("deploy/crds/zuuls.yaml; to update it, copy %s there", generated)
                .isEqualToNormalizingNewlines(Files.readString(generated));
    }

    /** A cluster that once stored v1alpha1 refuses a definition that does not list it. */
    private static final class WithRetiredVersion implements CRDPostProcessor {
        @Override
        public HasMetadata process(HasMetadata crd, String specVersion) {
            var definition = (CustomResourceDefinition) crd;
            // The generator sorts columns by path, which puts Age first and Ready last.
            Collections.reverse(definition.getSpec().getVersions().get(0).getAdditionalPrinterColumns());
            return new CustomResourceDefinitionBuilder(definition)
                    .editSpec()
                    .addNewVersion()
                    .withName("v1alpha1")
                    .withServed(false)
                    .withStorage(false)
                    .withNewSchema()
                    .withNewOpenAPIV3Schema()
                    .withType("object")
                    .endOpenAPIV3Schema()
                    .endSchema()
                    .endVersion()
                    .endSpec()
                    .build();
        }
    }
}
