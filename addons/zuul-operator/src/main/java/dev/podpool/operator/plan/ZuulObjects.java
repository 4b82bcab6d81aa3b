package dev.podpool.operator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.HexFormat;
import java.util.Locale;
import org.bouncycastle.jcajce.provider.digest.SHA256;

/** Names and digests that Kubernetes accepts, whatever text they come from. */
public final class ZuulObjects {
    private static final int MAX_LENGTH = 63;
    private static final int DIGEST_LENGTH = 8;

    private ZuulObjects() {}

    /** The text itself if it is a DNS label; otherwise a readable one that no other text gets. */
    public static String label(String text) {
        if (text.length() <= MAX_LENGTH && text.matches("[a-z0-9]([-a-z0-9]*[a-z0-9])?")) {
            return text;
        }
        String plain =
                text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceFirst("^-", "");
        String stem = plain.substring(0, Math.min(plain.length(), MAX_LENGTH - DIGEST_LENGTH - 1));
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
