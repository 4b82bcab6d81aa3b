package dev.podpool.operator.parts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.operator.plan.Ownership;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.resource.OtherOperators.Certificate;
import dev.podpool.operator.resource.OtherOperators.Issuer;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A CA for the namespace, and the certificates of ZooKeeper and the registry. */
final class CertificatesPart {
    private static final String CA = "ca-cert";
    private static final String CA_ISSUER = "ca-issuer";
    private static final String ROOT_ISSUER = "selfsigned-issuer";

    private record LeafCertificate(String name, String secret, String commonName, List<String> dnsNames) {}

    private CertificatesPart() {}

    static void plan(PartPlan part, Instant now) {
        List<LeafCertificate> leaves = leaves(part);
        if (leaves.isEmpty()) {
            return;
        }
        // A cert-manager that comes later does not take over: a new CA would cut ZooKeeper off from its clients.
        boolean ownAuthority = part.observed()
                .get(Secret.class, CA)
                .filter(Ownership::isManaged)
                .isPresent();
        boolean certManager = part.observed().schemaOf(Certificate.class).isPresent()
                && part.observed().schemaOf(Issuer.class).isPresent();
        if (certManager && !ownAuthority) {
            askCertManager(part, leaves);
        } else {
            var authority = CertificateAuthority.of(part.secret(CA), now);
            part.keep(tls(CA, authority.secret()));
            leaves.forEach(leaf -> part.keep(tls(
                    leaf.secret(), authority.issue(part.secret(leaf.secret()), leaf.commonName(), leaf.dnsNames()))));
        }
    }

    private static List<LeafCertificate> leaves(PartPlan part) {
        List<LeafCertificate> leaves = new ArrayList<>();
        if (ZooKeeperAccess.isManaged(part.spec())) {
            leaves.add(new LeafCertificate(
                    "zookeeper-server",
                    ZooKeeperPart.SERVER_SECRET,
                    "server",
                    ZooKeeperPart.dnsNames(part.namespace())));
            leaves.add(new LeafCertificate("zookeeper-client", ZooKeeperAccess.CLIENT_SECRET, "client", List.of()));
        }
        if (part.spec().registry().count() > 0
                && part.spec().registry().tls().secretName().isEmpty()) {
            String inNamespace = RegistryPart.NAME + "." + part.namespace();
            leaves.add(new LeafCertificate(
                    RegistryPart.TLS,
                    RegistryPart.TLS,
                    RegistryPart.NAME,
                    List.of(RegistryPart.NAME, inNamespace, inNamespace + ".svc")));
        }
        return leaves;
    }

    private static Secret tls(String name, SecretData data) {
        Secret secret = data.toSecret(name);
        secret.setType("kubernetes.io/tls");
        return secret;
    }

    /** The CA is described as the existing operator describes it, or cert-manager would issue an adopted one afresh. */
    private static void askCertManager(PartPlan part, List<LeafCertificate> leaves) {
        want(part, new Issuer(), ROOT_ISSUER, OpenFields.JSON.valueToTree(Map.of("selfSigned", Map.of())));
        want(part, new Issuer(), CA_ISSUER, OpenFields.JSON.valueToTree(Map.of("ca", Map.of("secretName", CA))));
        ObjectNode root = request(
                        part,
                        new LeafCertificate(CA, CA, CertificateAuthority.COMMON_NAME, List.of("caroot")),
                        ROOT_ISSUER)
                .put("isCA", true)
                .put("duration", "87600h")
                .put("renewBefore", "360h");
        root.putObject("privateKey")
                .put("algorithm", "RSA")
                .put("size", 2048)
                .put("encoding", "PKCS1")
                .put("rotationPolicy", "Never");
        want(part, new Certificate(), CA, root);
        for (LeafCertificate leaf : leaves) {
            ObjectNode spec = request(part, leaf, CA_ISSUER);
            spec.putObject("privateKey").put("encoding", "PKCS8");
            spec.putArray("usages")
                    .add("digital signature")
                    .add("key encipherment")
                    .add("server auth")
                    .add("client auth");
            want(part, new Certificate(), leaf.name(), spec);
        }
    }

    private static ObjectNode request(PartPlan part, LeafCertificate certificate, String issuer) {
        if (part.secret(certificate.secret()).text("tls.crt").isEmpty()) {
            part.waitFor("cert-manager has not issued secret " + certificate.secret());
        }
        ObjectNode spec = OpenFields.JSON
                .createObjectNode()
                .put("secretName", certificate.secret())
                .put("commonName", certificate.commonName());
        certificate.dnsNames().forEach(name -> spec.withArrayProperty("dnsNames")
                .add(name));
        spec.putObject("issuerRef").put("name", issuer).put("kind", "Issuer");
        return spec;
    }

    private static void want(PartPlan part, CustomResource<JsonNode, JsonNode> resource, String name, JsonNode spec) {
        resource.setMetadata(Workload.metadata(name, part.labels("zuul", name)));
        resource.setSpec(spec);
        part.want(resource);
    }
}
