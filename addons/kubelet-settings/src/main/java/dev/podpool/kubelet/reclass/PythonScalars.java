package dev.podpool.kubelet.reclass;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How PyYAML reads a plain scalar, and how Python spells a value. Models rely on both, and SnakeYAML differs. */
final class PythonScalars {
    private static final Pattern INTEGER = Pattern.compile(
            "[-+]?(0b_*+[01][01_]*+|0x_*+\\p{XDigit}[\\p{XDigit}_]*+|0[0-7_]*+|[1-9][\\d_]*+(:[0-5]?\\d)*+)");
    private static final Pattern FLOAT = Pattern.compile(
            "([-+]?\\d[\\d_]*+\\.[\\d_]*+|\\.\\d[\\d_]*+)([eE][-+]\\d++)?|[-+]?\\d[\\d_]*+(:[0-5]?\\d)++\\.[\\d_]*+");
    private static final int LONGEST_NUMBER = 1000;

    private PythonScalars() {}

    /** A date stays text, which is how it is spelt anyway. */
    static @Nullable Object plainScalar(String text) {
        return switch (text) {
            case "", "~", "null", "Null", "NULL" -> null;
            case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON" -> true;
            case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF" -> false;
            case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF" -> Double.POSITIVE_INFINITY;
            case "-.inf", "-.Inf", "-.INF" -> Double.NEGATIVE_INFINITY;
            case ".nan", ".NaN", ".NAN" -> Double.NaN;
            default -> text.charAt(0) <= '9' && text.length() <= LONGEST_NUMBER ? numberOrText(text) : text;
        };
    }

    private static Object numberOrText(String text) {
        boolean integer = INTEGER.matcher(text).matches();
        if (!integer && !FLOAT.matcher(text).matches()) {
            return text;
        }
        boolean negative = text.startsWith("-");
        String digits = text.substring(negative || text.startsWith("+") ? 1 : 0).replace("_", "");
        if (integer) {
            return negative ? integer(digits).negate() : integer(digits);
        }
        double value = digits.contains(":") ? base60(digits).doubleValue() : Double.parseDouble(digits);
        return negative ? -value : value;
    }

    private static BigInteger integer(String digits) {
        if (digits.startsWith("0b") || digits.startsWith("0x")) {
            return new BigInteger(digits.substring(2), digits.charAt(1) == 'b' ? 2 : 16);
        }
        return digits.startsWith("0")
                ? new BigInteger(digits, 8)
                : base60(digits).toBigInteger();
    }

    private static BigDecimal base60(String digits) {
        BigDecimal value = BigDecimal.ZERO;
        for (String part : digits.split(":")) {
            value = value.multiply(BigDecimal.valueOf(60)).add(new BigDecimal(part));
        }
        return value;
    }

    static String str(@Nullable Object value) {
        return value instanceof String text ? text : repr(value);
    }

    private static String repr(@Nullable Object value) {
        if (value == null) {
            return "None";
        } else if (value instanceof Boolean truth) {
            return truth ? "True" : "False";
        } else if (value instanceof Double number) {
            return floatRepr(number);
        } else if (value instanceof String text) {
            return quote(text);
        } else if (value instanceof List<?> list) {
            return list.stream().map(PythonScalars::repr).collect(joining(", ", "[", "]"));
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> repr(entry.getKey()) + ": " + repr(entry.getValue()))
                    .collect(joining(", ", "{", "}"));
        }
        return value.toString();
    }

    private static String floatRepr(double number) {
        if (!Double.isFinite(number)) {
            return Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf";
        }
        if (number == 0) {
            return Double.toString(number);
        }
        BigDecimal exact = BigDecimal.valueOf(number).stripTrailingZeros();
        int exponent = exact.precision() - exact.scale() - 1;
        if (exponent < -4 || exponent >= 16) {
            return exact.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                    + String.format(Locale.ROOT, "e%+03d", exponent);
        }
        return exact.toPlainString() + (exact.scale() <= 0 ? ".0" : "");
    }

    private static String quote(String text) {
        String escaped = text.replace("\\", "\\\\")
                .replace("\n", "\\n")
                .replace("\r", "\\r")
                .replace("\t", "\\t");
        return text.contains("'") && !text.contains("\"")
                ? '"' + escaped + '"'
                : "'" + escaped.replace("'", "\\'") + "'";
    }
}
