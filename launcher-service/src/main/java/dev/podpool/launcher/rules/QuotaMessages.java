package dev.podpool.launcher.rules;

import dev.podpool.config.PodUsage;
import dev.podpool.events.QuotaRefusal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the numbers from the message with which a quota refuses. That takes no right to read the quota itself. */
public final class QuotaMessages {
    private static final Pattern EXCEEDED =
            Pattern.compile("exceeded quota: ([^,\\s]+), requested: (\\S+), used: (\\S+), limited: (\\S*\\w)");
    private static final Pattern PROJECTS = Pattern.compile("cannot create more than (\\d{1,9}) project");

    private QuotaMessages() {}

    /** Of several exceeded resources, it gives the one of which the fewest nodes fit. */
    public static Optional<QuotaRefusal> read(String message) {
        Matcher projects = PROJECTS.matcher(message);
        if (projects.find()) {
            double most = Integer.parseInt(projects.group(1));
            return Optional.of(new QuotaRefusal("of projects", "pods", 1.0, most, most));
        }
        Matcher exceeded = EXCEEDED.matcher(message);
        if (!exceeded.find()) {
            return Optional.empty();
        }
        try {
            Map<String, Double> used = amounts(exceeded.group(3));
            Map<String, Double> hard = amounts(exceeded.group(4));
            return amounts(exceeded.group(2)).entrySet().stream()
                    .filter(asked -> asked.getValue() > 0 && hard.containsKey(asked.getKey()))
                    .map(asked -> new QuotaRefusal(
                            exceeded.group(1),
                            resource(asked.getKey()),
                            asked.getValue(),
                            used.getOrDefault(asked.getKey(), 0.0),
                            hard.getOrDefault(asked.getKey(), 0.0)))
                    .min(Comparator.comparingDouble(quota -> quota.getHard() / quota.getRequested()));
        } catch (IllegalArgumentException e) {
            // A webhook can say anything. The launch then waits, with the message as its reason.
            return Optional.empty();
        }
    }

    private static Map<String, Double> amounts(String list) {
        return Arrays.stream(list.split(","))
                .map(entry -> entry.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(
                        pair -> pair[0], pair -> PodUsage.amount(resource(pair[0]), pair[1]), Math::max));
    }

    /** The nearest of podpool's resources. Other counts of objects grow with the number of pods. */
    private static String resource(String quotaKey) {
        String name =
                quotaKey.replaceFirst("^(.*\\.storageclass\\.storage\\.k8s\\.io/)?(count/|requests\\.|limits\\.)?", "");
        return switch (name) {
            case "cpu" -> "cores";
            case "memory" -> "ram";
            case "storage" -> "volume-gb";
            case "persistentvolumeclaims" -> "volumes";
            default -> quotaKey.startsWith("count/") ? "pods" : name;
        };
    }
}
