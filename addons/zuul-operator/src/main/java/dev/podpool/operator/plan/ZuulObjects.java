package dev.podpool.operator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.formats.KubernetesNames;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.HexFormat;
import org.bouncycastle.jcajce.provider.digest.SHA256;

/** Names and digests that Kubernetes accepts, whatever text they come from. */
public final class ZuulObjects {
    private static final int DIGEST_LENGTH = 8;

    private ZuulObjects() {}

    /** The text itself if it is a DNS label; otherwise a readable one that no other text gets. */
    public static String label(String text) {
        if (KubernetesNames.isDnsLabel(text)) {
            return text;
        }
        String stem = KubernetesNames.fit(KubernetesNames.slug(text), KubernetesNames.MAX_LABEL - DIGEST_LENGTH - 1);
        return (stem.isEmpty() ? "" : stem + "-") + digest(text).substring(0, DIGEST_LENGTH);
    }

    public static String digest(Object content) {
        return HexFormat.of()
                .formatHex(new SHA256.Digest().digest(content.toString().getBytes(UTF_8)));
    }

    /** How messages name an object. */
    public static String of(HasMetadata object) {
        return object.getKind() + " " + object.getMetadata().getName();
    }
}
