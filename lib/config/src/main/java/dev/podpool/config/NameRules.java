package dev.podpool.config;

import static dev.podpool.config.yaml.Scalars.check;

import dev.podpool.formats.KubernetesNames;
import java.util.regex.Pattern;

/** Rules for names, Kubernetes' and our own. Each returns its argument, or throws what it must be. */
public final class NameRules {
    private static final int MAX_NAME = 253;

    /** The two joiners are part of how some scripts and emoji are spelt. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}&&[^\\u200C\\u200D]]|^\\p{Z}|\\p{Z}$");

    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern NETWORK = Pattern.compile(OCTET + "(\\." + OCTET
            + "){3}/([1-9]|[12]\\d|3[0-2])|\\p{XDigit}{0,4}(:\\p{XDigit}{0,4}){2,7}/([1-9]\\d?|1[01]\\d|12[0-8])");

    private NameRules() {}

    /** For a provider, label or tenant, which need not suit Kubernetes. */
    public static String name(String text) {
        check(!text.isEmpty() && text.length() <= MAX_NAME, "must have 1 to " + MAX_NAME + " characters");
        check(!INVISIBLE.matcher(text).find(), "must have no invisible characters and no space at either end");
        return text;
    }

    /** The rest of an image name's grammar is the container runtime's to judge. */
    static String image(String text) {
        String name = text.strip();
        check(
                !name.isEmpty() && name.chars().allMatch(c -> c > ' ' && c <= '~'),
                "must be an image's name, in ASCII and without spaces");
        return name;
    }

    static String network(String text) {
        check(NETWORK.matcher(text).matches(), "must be a range of addresses such as 10.42.0.0/16 or fd00::/48");
        return text;
    }

    static String dnsLabel(String text) {
        check(
                KubernetesNames.isDnsLabel(text),
                "must be a Kubernetes name: up to 63 of a-z, 0-9 and -, with no - at either end");
        return text;
    }

    static String dnsSubdomain(String text) {
        check(
                KubernetesNames.isDnsSubdomain(text),
                "must be a Kubernetes name: up to 253 of a-z, 0-9, - and . with neither at an end");
        return text;
    }

    /** The key of a Kubernetes label or annotation, or the name of a resource. */
    static String qualified(String text) {
        check(KubernetesNames.isQualifiedName(text), "must be a Kubernetes key such as team or example.com/team");
        return text;
    }

    static String labelValue(String text) {
        check(
                KubernetesNames.isLabelValue(text),
                "must be a Kubernetes label value: up to 63 letters and digits, with - _ . inside");
        return text;
    }

    /** The label's own name if Kubernetes allows it, as in Nodepool, and otherwise something like it. */
    static String containerFor(String label) {
        String name = KubernetesNames.fit(
                KubernetesNames.isDnsLabel(label) ? label : KubernetesNames.slug(label), KubernetesNames.MAX_LABEL);
        return name.isEmpty() ? "job" : name;
    }
}
