package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import dev.podpool.client.Configs;
import dev.podpool.config.yaml.Spelling;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import dev.podpool.events.Template;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Reads the key {@code tenants}, which keeps a label or a pool for the tenants that it names. */
record TenantLists(Set<String> known) {
    /** A list is copied to every label below it, so its size multiplies. */
    private static final int MAX_NAMES = 1000;

    /** Empty if the key is not there, which leaves the label or pool open to all. A key left blank is an error. */
    Optional<List<String>> read(YamlSection section) {
        YamlValue value = section.get("tenants");
        if (!section.has("tenants")) {
            return Optional.empty();
        }
        Set<String> names = new TreeSet<>();
        for (YamlValue item : value.list()) {
            item.as(NameRules::name).filter(names::add).ifPresent(name -> check(name, item));
        }
        if (names.isEmpty() || names.size() > MAX_NAMES) {
            value.error("must name 1 to " + MAX_NAMES + " tenants; remove it to let all tenants in");
        }
        return Optional.of(List.copyOf(names));
    }

    /** A tenant must be on every list that applies to a label. */
    static void narrow(Template template, Optional<List<String>> tenants) {
        List<String> before = template.getTenants();
        tenants.ifPresent(names -> template.setTenants(
                before == null ? names : before.stream().filter(names::contains).toList()));
    }

    private void check(String name, YamlValue item) {
        if (name.equals(Configs.OTHER_TENANTS)) {
            item.error("must be a tenant's name; remove the list to let all tenants in");
        } else if (!known.contains(name)) {
            item.note(quote(name) + " is not a tenant in tenant-resource-limits"
                    + Spelling.meant(name, known)
                            .map(meant -> "; did you mean " + quote(meant) + "?")
                            .orElse(""));
        }
    }
}
