package dev.podpool.formats;

import java.util.Locale;
import java.util.regex.Pattern;

/** Kubernetes' rules for names, and the means to make a valid name of any text. */
public final class KubernetesNames {
    public static final int MAX_LABEL = 63;
    public static final int MAX_SUBDOMAIN = 253;

    private static final String PART = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    private static final Pattern DNS_LABEL = Pattern.compile(PART);
    private static final Pattern DNS_SUBDOMAIN = Pattern.compile(PART + "(\\." + PART + ")*");
    private static final Pattern LABEL_VALUE = Pattern.compile("([A-Za-z0-9]([-\\w.]*[A-Za-z0-9])?)?");
    private static final Pattern NOT_IN_SLUG = Pattern.compile("[^a-z0-9]+");
    private static final Pattern LOOSE_ENDS = Pattern.compile("^[._-]+|[._-]+$");

    private KubernetesNames() {}

    /** Namespaces, containers and volumes have such names. */
    public static boolean isDnsLabel(String text) {
        return text.length() <= MAX_LABEL && DNS_LABEL.matcher(text).matches();
    }

    /** Most other objects have such names. */
    public static boolean isDnsSubdomain(String text) {
        return text.length() <= MAX_SUBDOMAIN && DNS_SUBDOMAIN.matcher(text).matches();
    }

    public static boolean isLabelValue(String text) {
        return text.length() <= MAX_LABEL && LABEL_VALUE.matcher(text).matches();
    }

    /** Whether the text can be the key of a Kubernetes label or annotation, or the name of a resource. */
    public static boolean isQualifiedName(String text) {
        int slash = text.indexOf('/');
        String name = text.substring(slash + 1);
        return !name.isEmpty() && isLabelValue(name) && (slash < 0 || isDnsSubdomain(text.substring(0, slash)));
    }

    /** Puts the text in lower case, with one dash for each run of other signs than letters and digits. */
    public static String slug(String text) {
        return trim(NOT_IN_SLUG.matcher(text.toLowerCase(Locale.ROOT)).replaceAll("-"));
    }

    /** Cuts the text to a length, and drops the signs that no name may start or end with. The result may be empty. */
    public static String fit(String text, int length) {
        String trimmed = trim(text);
        return trim(trimmed.substring(0, Math.min(trimmed.length(), length)));
    }

    private static String trim(String text) {
        return LOOSE_ENDS.matcher(text).replaceAll("");
    }
}
