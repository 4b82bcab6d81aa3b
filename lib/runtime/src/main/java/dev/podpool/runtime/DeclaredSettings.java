package dev.podpool.runtime;

import static dev.podpool.service.Settings.KAFKA_PROPERTY;

import dev.podpool.config.yaml.Spelling;
import io.micronaut.context.ApplicationContext;
import io.micronaut.context.ApplicationContextBuilder;
import io.micronaut.context.ApplicationContextConfiguration;
import io.micronaut.context.DefaultApplicationContext;
import io.micronaut.context.annotation.ConfigurationProperties;
import io.micronaut.context.env.PropertySource;
import io.micronaut.context.exceptions.BeanContextException;
import io.micronaut.core.io.service.MicronautMetaServiceLoaderUtils;
import io.micronaut.core.naming.NameUtils;
import io.micronaut.core.reflect.InstantiationUtils;
import io.micronaut.inject.BeanConfiguration;
import io.micronaut.inject.BeanDefinitionReference;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.slf4j.LoggerFactory;

/**
 * Gives Micronaut the {@code PODPOOL_} variables, and checks them against podpool's {@code @ConfigurationProperties}
 * records. Micronaut alone would ignore a misspelt name, and read a wrong number as unset and a wrong switch as off.
 */
final class DeclaredSettings {
    private static final String PREFIX = "PODPOOL_";

    /** These are read by the client, the start script and {@link ServiceSettings#kafka}, and are not in a record. */
    private static final Set<String> READ_ELSEWHERE = Set.of(
            "URL",
            "TOKEN",
            "TOKEN_FILE",
            "CA_FILE",
            "DEBUG",
            "JAVA_OPTS",
            "CLASSPATH",
            "CALLER_LC_ALL",
            "CLIENT_PROPERTIES",
            "TOPIC_PREFIX");

    /** Kubernetes sets these for each Service of the pod's namespace, such as one named podpool-http. */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            "\\w+_(SERVICE_HOST=|SERVICE_PORT(_\\w+)?=|PORT_\\d+_(TCP|UDP|SCTP)\\w*=|PORT=(tcp|udp|sctp)://)");

    private final Map<String, String> variables;

    DeclaredSettings(ServiceSettings settings) {
        variables = withoutServiceLinks(settings);
        variables
                .entrySet()
                .removeIf(variable -> !variable.getKey().startsWith(PREFIX)
                        || variable.getValue().isBlank());
    }

    static Map<String, String> withoutServiceLinks(ServiceSettings settings) {
        Map<String, String> rest = new TreeMap<>(settings.environment());
        rest.entrySet()
                .removeIf(variable -> SERVICE_LINK.matcher(variable.toString()).lookingAt());
        return rest;
    }

    /** Starts to build a context that does not read this JVM's own variables and properties. */
    static ApplicationContextBuilder contextBuilder() {
        return ApplicationContext.builder()
                .classLoader(ServiceSettings.class.getClassLoader())
                .banner(false)
                .deduceEnvironment(false)
                .environmentPropertySource(false)
                .enableDefaultPropertySources(false);
    }

    PropertySource properties() {
        Map<String, Object> declared = new TreeMap<>();
        components(Definitions.RECORDS.stream()).forEach(component -> valueOf(component)
                .ifPresent(value -> declared.put(propertyOf(component), value)));
        return PropertySource.of("variables", declared);
    }

    <T> T bind(Class<T> type) {
        components(Stream.of(type)).forEach(this::checkValue);
        var recordsOnly = new DefaultApplicationContext((ApplicationContextConfiguration) contextBuilder()) {
            @Override
            @SuppressWarnings("rawtypes")
            protected List<BeanDefinitionReference> resolveBeanDefinitionReferences() {
                return Definitions.TO_BIND.stream()
                        .<BeanDefinitionReference>map(InstantiationUtils::instantiate)
                        .collect(Collectors.toList());
            }

            @Override
            protected Iterable<BeanConfiguration> resolveBeanConfigurations() {
                return List.of();
            }
        };
        recordsOnly.getEnvironment().addPropertySource(properties());
        try (var context = recordsOnly.start()) {
            return context.getBean(type);
        } catch (BeanContextException e) {
            throw ServiceContext.withoutWiring(e);
        }
    }

    /**
     * Refuses a wrong value, and a name that is close to a setting's. Any other name only gets a warning, since it may
     * belong to the user's own scripts or to a later release.
     */
    void check() {
        components(Definitions.RECORDS.stream()).forEach(this::checkValue);
        Set<String> known = Stream.of(
                        components(Definitions.RECORDS.stream()).map(component -> nameOf(propertyOf(component))),
                        READ_ELSEWHERE.stream().map(name -> PREFIX + name),
                        Stream.concat(ProducerConfig.configNames().stream(), ConsumerConfig.configNames().stream())
                                .map(property -> KAFKA_PROPERTY + nameOf(property)))
                .flatMap(names -> names)
                .collect(Collectors.toSet());
        List<String> misspelt = new ArrayList<>();
        for (String name : variables.keySet()) {
            if (known.contains(name)) {
                continue;
            }
            String start = name.startsWith(KAFKA_PROPERTY) ? KAFKA_PROPERTY : PREFIX;
            List<String> ends = known.stream()
                    .filter(other -> other.startsWith(start))
                    .map(other -> other.substring(start.length()).toLowerCase(Locale.ROOT))
                    .toList();
            Optional<String> meant = Spelling.meant(name.substring(start.length()), ends);
            if (meant.isPresent()) {
                misspelt.add(name + " is not a setting; did you mean " + start + nameOf(meant.get()) + "?");
            } else if (start.equals(PREFIX)) {
                // Kafka Streams and login modules have properties of their own, so those get no warning.
                LoggerFactory.getLogger(ServiceSettings.class).warn("{} is not a setting, and has no effect", name);
            }
        }
        if (!misspelt.isEmpty()) {
            throw new IllegalArgumentException(String.join(" ", misspelt));
        }
    }

    private void checkValue(RecordComponent component) {
        String name = nameOf(propertyOf(component));
        Type type = component.getGenericType() instanceof ParameterizedType optional
                ? optional.getActualTypeArguments()[0]
                : component.getType();
        Between range = component.getAnnotation(Between.class);
        valueOf(component).ifPresent(value -> {
            if (range != null) {
                number(name, value, range.least(), range.most());
            } else if (type == int.class || type == Integer.class) {
                number(name, value, 0, 999_999_999);
            } else if (type == boolean.class || type == Boolean.class) {
                oneOf(name, value, Stream.of(true, false));
            } else if (type instanceof Class<?> choice && choice.isEnum()) {
                oneOf(name, value, Stream.of(choice.getEnumConstants()));
            }
        });
    }

    static int number(String name, String text, int least, int most) {
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw new IllegalArgumentException(
                    "%s must be a number from %d to %d, not %s".formatted(name, least, most, text));
        }
        return Integer.parseInt(text);
    }

    private static void oneOf(String name, String text, Stream<?> choices) {
        List<String> words = choices.map(choice -> choice.toString().toLowerCase(Locale.ROOT))
                .toList();
        if (!words.contains(text.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException(name + " must be " + String.join(" or ", words) + ", not " + text);
        }
    }

    private Optional<String> valueOf(RecordComponent component) {
        return Optional.ofNullable(variables.get(nameOf(propertyOf(component)))).map(String::strip);
    }

    private static Stream<RecordComponent> components(Stream<? extends Class<?>> records) {
        return records.flatMap(type -> Stream.of(type.getRecordComponents()));
    }

    private static String propertyOf(RecordComponent component) {
        var group = component.getDeclaringRecord().getAnnotation(ConfigurationProperties.class);
        return group.value() + "." + NameUtils.hyphenate(component.getName());
    }

    private static String nameOf(String property) {
        return property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }

    /** What Micronaut's processor has made, whichever service it is for: they often share one file of variables. */
    @SuppressWarnings("rawtypes")
    private static final class Definitions {
        static final List<Class<?>> RECORDS = new ArrayList<>();
        static final List<Class<? extends BeanDefinitionReference>> TO_BIND = new ArrayList<>();

        static {
            for (BeanDefinitionReference<?> bean : MicronautMetaServiceLoaderUtils.findMetaMicronautServiceEntries(
                    ServiceSettings.class.getClassLoader(), BeanDefinitionReference.class, null)) {
                String name = bean.getClass().getName();
                if (name.startsWith("dev.podpool.")
                        && bean.getBeanType().isAnnotationPresent(ConfigurationProperties.class)) {
                    RECORDS.add(bean.getBeanType());
                    TO_BIND.add(bean.getClass());
                } else if (name.startsWith("io.micronaut.context.event.")) {
                    TO_BIND.add(bean.getClass());
                }
            }
        }
    }
}
