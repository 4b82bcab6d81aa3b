package dev.podpool.config;

import static dev.podpool.config.yaml.Scalars.check;

import dev.podpool.config.yaml.Scalars;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number with one of Kubernetes' suffixes, or none. fabric8 has the same, but validating should not wait to load it. */
record Quantity(BigDecimal number, String suffix) {
    private static final Pattern FORM = Pattern.compile("(.{1,50}?) ?(m|k|[MGTPE]|[KMGTPE]i)?");
    private static final List<String> DECIMAL = List.of("m", "", "k", "M", "G", "T", "P", "E");
    private static final List<String> BINARY = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");

    static Optional<Quantity> parse(String text) {
        Matcher form = FORM.matcher(text);
        return form.matches() && Scalars.isNumber(form.group(1))
                ? Optional.of(new Quantity(Scalars.number(form.group(1)), form.group(2) == null ? "" : form.group(2)))
                : Optional.empty();
    }

    /** The size of a volume. A bare number would be bytes to Kubernetes and gigabytes to most people. */
    static Quantity size(String text) {
        return parse(text)
                .filter(size -> size.number.signum() > 0 && size.in("") > size.number.doubleValue())
                .orElseThrow(() -> new IllegalArgumentException("must be a size with a unit, such as 10Gi or 500Mi"));
    }

    Quantity notNegative() {
        check(number.signum() >= 0, "must be 0 or more");
        return this;
    }

    /** How many of the unit with this suffix it is. */
    double in(String unit) {
        return number.multiply(factor(suffix)).divide(factor(unit)).doubleValue();
    }

    private static BigDecimal factor(String suffix) {
        return suffix.endsWith("i")
                ? BigDecimal.valueOf(1L << (10 * BINARY.indexOf(suffix)))
                : BigDecimal.ONE.scaleByPowerOfTen(3 * (DECIMAL.indexOf(suffix) - 1));
    }

    @Override
    public String toString() {
        return number.stripTrailingZeros().toPlainString() + suffix;
    }
}
