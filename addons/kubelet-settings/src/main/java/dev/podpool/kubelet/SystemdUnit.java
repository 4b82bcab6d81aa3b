package dev.podpool.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells the arguments of a kubelet that does not run, which is when its settings most need changing. */
final class SystemdUnit {
    private static final Pattern COMMAND =
            Pattern.compile("(?m)^ExecStart=.*? argv\\[]=\\S*kubelet( .*?)? ; ignore_errors");
    private static final Pattern ENVIRONMENT = Pattern.compile("(?m)^Environment=(.*)");
    private static final Pattern ENVIRONMENT_FILE = Pattern.compile("(?m)^EnvironmentFiles=(.*) \\(ignore_errors");
    private static final Pattern INLINE = Pattern.compile("\"(\\w+)=([^\"]*)\"|(\\w+)=(\\S*)");
    private static final Pattern IN_FILE = Pattern.compile("(?m)^[ \\t]*(\\w+)=(?:\"([^\"]*)\"|'([^']*)'|(.*))");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{?(\\w+)}?");

    private SystemdUnit() {}

    static Optional<List<String>> kubeletArguments() {
        try {
            Process show = new ProcessBuilder(
                            "systemctl", "show", "kubelet", "--property=ExecStart,Environment,EnvironmentFiles")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return arguments(new String(show.getInputStream().readAllBytes(), UTF_8));
        } catch (IOException noSystemd) {
            return Optional.empty();
        }
    }

    /** Empty unless the unit starts the kubelet itself, rather than a script. */
    static Optional<List<String>> arguments(String shown) throws IOException {
        Matcher command = COMMAND.matcher(shown);
        if (!command.find()) {
            return Optional.empty();
        }
        Map<String, String> variables = new HashMap<>();
        ENVIRONMENT.matcher(shown).results().forEach(line -> assign(INLINE, line.group(1), variables));
        for (var file : ENVIRONMENT_FILE
                .matcher(shown)
                .results()
                .map(line -> Path.of(line.group(1)))
                .toList()) {
            if (Files.exists(file)) {
                assign(IN_FILE, Files.readString(file).replace("\\\n", ""), variables);
            }
        }
        String line = VARIABLE.matcher(Optional.ofNullable(command.group(1)).orElse(""))
                .replaceAll(name -> Matcher.quoteReplacement(variables.getOrDefault(name.group(1), "")));
        return Optional.of(List.of(line.replaceAll("[\"']", "").strip().split("\\s+")));
    }

    /** Of a match's groups, the first that took part is the name and the second is the value. */
    private static void assign(Pattern assignment, String text, Map<String, String> variables) {
        assignment.matcher(text).results().forEach(match -> {
            List<String> groups = IntStream.rangeClosed(1, match.groupCount())
                    .mapToObj(match::group)
                    .filter(Objects::nonNull)
                    .toList();
            variables.put(groups.get(0), groups.get(1));
        });
    }
}
