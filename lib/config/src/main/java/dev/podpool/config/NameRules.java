package dev.podpool.config;

import static dev.podpool.config.yaml.Scalars.check;

import java.util.Locale;
import java.util.regex.Pattern;

/** Rules for names, Kubernetes' and our own. Each returns its argument, or throws what it must be. */
final class NameRules {
    private static final int MAX_PART = 63;
    private static final int MAX_NAME = 253;
    private static final String DNS_PART = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    private static final Pattern DNS_LABEL = Pattern.compile(DNS_PART);
    private static final Pattern DNS_SUBDOMAIN = Pattern.compile(DNS_PART + "(\\." + DNS_PART + ")*");
    private static final Pattern LABEL_VALUE = Pattern.compile("([A-Za-z0-9]([-\\w.]*[A-Za-z0-9])?)?");
    private static final Pattern NOT_IN_DNS_LABEL = Pattern.compile("[^a-z0-9-]+");
    private static final Pattern OUTER_DASHES = Pattern.compile("^-+|-+$");

    /** The two joiners are part of how some scripts and emoji are spelt. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}&&[^\\u200C\\u200D]]|^\\p{Z}|\\p{Z}$");

    private NameRules() {}

    /** For a provider, label or tenant, which need not suit Kubernetes. */
    static String name(String text) {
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

    static String dnsLabel(String text) {
        check(
                text.length() <= MAX_PART && DNS_LABEL.matcher(text).matches(),
                "must be a Kubernetes name: up to 63 of a-z, 0-9 and -, with no - at either end");
        return text;
    }

    static String dnsSubdomain(String text) {
        check(isSubdomain(text), "must be a Kubernetes name: up to 253 of a-z, 0-9, - and . with neither at an end");
        return text;
    }

    /** The key of a Kubernetes label or annotation, or the name of a resource. */
    static String qualified(String text) {
        int slash = text.indexOf('/');
        String name = text.substring(slash + 1);
        check(
                !name.isEmpty() && isLabelValue(name) && (slash < 0 || isSubdomain(text.substring(0, slash))),
                "must be a Kubernetes key such as team or example.com/team");
        return text;
    }

    static String labelValue(String text) {
        check(isLabelValue(text), "must be a Kubernetes label value: up to 63 letters and digits, with - _ . inside");
        return text;
    }

    /** The label's own name if Kubernetes allows it, as in Nodepool, and otherwise something like it. */
    static String containerFor(String label) {
        String dashed = NOT_IN_DNS_LABEL.matcher(label.toLowerCase(Locale.ROOT)).replaceAll("-");
        String name = OUTER_DASHES
                .matcher(dashed.substring(0, Math.min(dashed.length(), MAX_PART)))
                .replaceAll("");
        return name.isEmpty() ? "job" : name;
    }

    private static boolean isSubdomain(String text) {
        return text.length() <= MAX_NAME && DNS_SUBDOMAIN.matcher(text).matches();
    }

    private static boolean isLabelValue(String text) {
        return text.length() <= MAX_PART && LABEL_VALUE.matcher(text).matches();
    }
}
