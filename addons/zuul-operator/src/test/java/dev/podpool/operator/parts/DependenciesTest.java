package dev.podpool.operator.parts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.operator.resource.OtherOperators.Certificate;
import dev.podpool.operator.resource.OtherOperators.Issuer;
import dev.podpool.operator.resource.OtherOperators.PerconaXtraDBCluster;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where certificates and the database come from. */
class DependenciesTest {
    private static final String SERVER = "zookeeper-server-tls";
    private static final String CLIENT = "zookeeper-client-tls";

    private final Scene scene = new Scene();

    @Test
    void certificatesAreRenewedInTheirLastThirdAndRestartOnlyTheJavaServers() throws GeneralSecurityException {
        String first = scene.reconcile().text(CLIENT, "tls.crt");

        assertThat(scene.restartsAfter(() -> scene.now = scene.now.plus(Duration.ofDays(240))))
                .isEmpty();
        assertThat(scene.restartsAfter(() -> scene.now = scene.now.plus(Duration.ofDays(5))))
                .containsExactly("podpool", "zookeeper");
        assertThat(scene.text(CLIENT, "tls.crt")).isNotEqualTo(first);
        verify(scene.text(CLIENT, "tls.crt"), scene.text(SERVER, "ca.crt"));
    }

    @Test
    void aRenewedCaIsTrustedByThoseWhoStillHaveTheOldOne() throws GeneralSecurityException {
        String oldCa = scene.reconcile().text(CLIENT, "ca.crt");

        scene.now = scene.now.plus(Duration.ofDays(7 * 365));

        assertThat(scene.reconcile().text(CLIENT, "ca.crt")).isNotEqualTo(oldCa);
        verify(scene.text(SERVER, "tls.crt"), oldCa);
        verify(scene.text(SERVER, "tls.crt"), scene.text(CLIENT, "ca.crt"));
    }

    @Test
    void aDamagedCertificateOrALostCaIsReplaced() throws GeneralSecurityException {
        scene.reconcile()
                .secret(CLIENT, "tls.crt", "-----BEGIN CERTIFICATE-----\n!\n-----END CERTIFICATE-----\n")
                .reconcile();
        verify(scene.text(CLIENT, "tls.crt"), scene.text(SERVER, "ca.crt"));

        scene.delete(Secret.class, "ca-cert").reconcile();
        verify(scene.text(SERVER, "tls.crt"), scene.text("ca-cert", "tls.crt"));
    }

    @Test
    void certManagerIssuesWhereItIsInstalled() {
        installCertManager();

        assertThat(scene.reconcile().list(Certificate.class))
                .extracting(wanted -> wanted.getSpec().get("secretName").asText())
                .containsExactly("ca-cert", SERVER, CLIENT);
        assertThat(scene.get(Secret.class, SERVER)).isEmpty();
    }

    @Test
    void aCertManagerThatComesLaterChangesNothing() {
        assertThat(scene.restartsAfter(this::installCertManager)).isEmpty();
        assertThat(scene.list(Certificate.class)).isEmpty();
    }

    @Test
    void withNoWayToADatabaseTheThreeChoicesAreListed() {
        scene.addons.put(PerconaXtraDBCluster.class, json("{properties: {spec: {properties: {pxc: {}}}}}"));

        scene.spec("database: {allowUnsafeConfig: false}").reconcile();

        assertThat(scene.problems().get(0)).contains("spec.database.secretName", "Percona", "allowUnsafeConfig");
        assertThat(scene.templates()).doesNotContainKeys("zuul-db", "zuul-scheduler");
    }

    @Test
    void perconaIsPreferredAndItsClusterIsWrittenOnce() {
        installPercona();

        scene.spec("database: {storageClassName: fast}").reconcile();

        var cluster = scene.get(PerconaXtraDBCluster.class, "db-cluster").orElseThrow();
        assertThat(cluster.getSpec().findValuesAsText("storageClassName")).containsExactly("fast", "fast");
        assertThat(scene.zuulConf())
                .contains(
                        "dburi=mysql+pymysql://zuul:" + scene.text("zuul-db", "password") + "@db-cluster-haproxy/zuul");
        assertThat(scene.reconcile().get(PerconaXtraDBCluster.class, "db-cluster"))
                .containsSame(cluster);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            users: {}                                                                | 8.0.39-30.1
            users: {}, pmm: {properties: {livenessProbes: {}}}                       | 8.0.41-32.1
            users: {}, pmm: {properties: {livenessProbes: {}, customClusterName: {}}} | 8.0.42-33.1
            users: {}, passwordGenerationOptions: {}                                 | 8.4.7-7.1
            """)
    void perconasImagesAreThoseOfTheInstalledRelease(String fields, String version) {
        scene.addons.put(
                PerconaXtraDBCluster.class, json("{properties: {spec: {properties: {%s}}}}".formatted(fields)));

        var cluster =
                scene.reconcile().get(PerconaXtraDBCluster.class, "db-cluster").orElseThrow();

        assertThat(cluster.getSpec().at("/pxc/image").asText()).endsWith(":" + version);
    }

    @Test
    void mariadbGetsItsOwnDialectAlsoWhereTheOtherWasKept() {
        scene.secret("zuul-db", "dburi", "mysql+pymysql://zuul:kept@zuul-db/zuul")
                .reconcile();

        assertThat(scene.zuulConf()).contains("dburi=mariadb+pymysql://zuul:kept@zuul-db/zuul\n");
    }

    @Test
    void aPerconaThatComesLaterDoesNotTakeZuulFromItsData() {
        assertThat(scene.restartsAfter(this::installPercona)).isEmpty();
        assertThat(scene.list(PerconaXtraDBCluster.class)).isEmpty();
    }

    private void installCertManager() {
        scene.addons.put(Issuer.class, json("{}"));
        scene.addons.put(Certificate.class, json("{}"));
    }

    private void installPercona() {
        scene.addons.put(PerconaXtraDBCluster.class, json("{properties: {spec: {properties: {users: {}}}}}"));
    }

    private static JsonNode json(String yaml) {
        return Scene.YAML.unmarshal("---\n" + yaml, JsonNode.class);
    }

    private void verify(String leaf, String ca) throws GeneralSecurityException {
        var trust = new PKIXParameters(Set.of(new TrustAnchor(certificate(ca), null)));
        trust.setRevocationEnabled(false);
        trust.setDate(Date.from(scene.now));
        CertPathValidator.getInstance("PKIX")
                .validate(CertificateFactory.getInstance("X.509").generateCertPath(List.of(certificate(leaf))), trust);
    }

    private static X509Certificate certificate(String pem) throws GeneralSecurityException {
        return (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(pem.getBytes(UTF_8)));
    }
}
