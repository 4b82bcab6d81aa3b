package dev.podpool.allocator;

import static dev.podpool.client.InputLimits.MAX_METADATA;
import static dev.podpool.client.InputLimits.MAX_METADATA_KEY;
import static dev.podpool.client.InputLimits.MAX_NAME;
import static dev.podpool.client.InputLimits.MAX_TEXT;

import dev.podpool.allocator.lifecycle.Authorship;
import dev.podpool.client.SealingKey;
import dev.podpool.events.Actor;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.CredentialAsked;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.LineAsked;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.QuotaRefusal;
import dev.podpool.events.Template;
import dev.podpool.events.Tenant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** What an event must be like, whatever the state. Anyone may write to a topic, so nothing is taken on trust. */
public final class InputRules {

    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]{0,127}");
    private static final int MAX_NODES = 100;

    private static final int MAX_PLACES = 1_000;
    private static final int MAX_MIN_READY = 10_000;
    private static final double MAX_AMOUNT = 1e12;

    /** The front doors send one key with every request, and checking a key takes longer than a decision. */
    private String lastGoodKey = "";

    static boolean isId(String text) {
        return ID.matcher(text).matches();
    }

    Optional<String> faultOf(SpecificRecord event) {
        try {
            Actor by = Authorship.actorOf(event);
            if (by != null) {
                atMost("the sender's name", by.getName(), MAX_TEXT);
                atMost("the sender's subject", by.getSubject(), MAX_TEXT);
            }
            if (event instanceof NodesRequested request) {
                check(request);
            } else if (event instanceof LeaseRenewed renewal) {
                Integer seconds = renewal.getLeaseSeconds();
                require(seconds == null || seconds >= 0, "leaseSeconds must not be negative");
            } else if (event instanceof LineAsked question) {
                require(
                        question.getLimit() >= 0 && question.getLimit() <= MAX_PLACES,
                        "limit must be from 0 to " + MAX_PLACES);
            } else if (event instanceof MetadataAdded facts) {
                check(facts.getMetadata());
            } else if (event instanceof CredentialAsked question) {
                checkKey(question.getKey());
            } else if (event instanceof NodeHeld hold) {
                name("owner", hold.getOwner());
                atMost("reason", hold.getReason(), MAX_TEXT);
                require(hold.getSeconds() >= 0, "seconds must not be negative");
            } else if (event instanceof NodeStatus seen) {
                require(seen.getPhase() != NodePhase.READY || seen.getNamespace() != null, "READY needs a namespace");
                require(seen.getPhase() != NodePhase.STRAY || seen.getSite() != null, "STRAY needs a site");
                require(isId(seen.getNodeId()), "nodeId is not an id");
                amounts(Objects.requireNonNullElse(seen.getResources(), Map.of()));
                QuotaRefusal quota = seen.getQuota();
                if (quota != null) {
                    amounts(Map.of(
                            "requested", quota.getRequested(), "used", quota.getUsed(), "hard", quota.getHard()));
                    require(quota.getRequested() > 0, "a quota refuses only what requests some of it");
                }
            } else if (event instanceof ConfigChanged change) {
                check(change.getConfig());
            }
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private void check(NodesRequested request) {
        require(
                isId(request.getId()),
                "id must be 1 to 128 of A-Z, a-z, 0-9 and . _ : - and start with a letter or digit");
        int count = request.getLabels().size();
        if (count < 1 || count > MAX_NODES) {
            throw new IllegalArgumentException("labels must have 1 to " + MAX_NODES + " entries, not " + count);
        }
        request.getLabels().forEach(label -> name("a label", label));
        name("tenant", request.getTenant());
        atMost("provider", request.getProvider(), MAX_NAME);
        atMost("heldBack", request.getHeldBack(), MAX_TEXT);
        atMost("requestor", request.getRequestor(), MAX_NAME);
        require(request.getLeaseSeconds() >= 0, "leaseSeconds must not be negative");
        require(request.getMaxWaitSeconds() >= 0, "maxWaitSeconds must not be negative");
        check(request.getMetadata());
        checkKey(request.getCredentialKey());
    }

    private void checkKey(@Nullable String key) {
        if (key != null && (key.isEmpty() || !key.equals(lastGoodKey))) {
            atMost("credentialKey", key, MAX_TEXT);
            try {
                SealingKey.checkPublic(key);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("credentialKey: " + e.getMessage(), e);
            }
            lastGoodKey = key;
        }
    }

    private static void check(Map<String, String> metadata) {
        require(metadata.size() <= MAX_METADATA, "metadata must have at most " + MAX_METADATA + " entries");
        metadata.forEach((key, value) -> {
            atMost("a metadata key", key, MAX_METADATA_KEY);
            atMost("a metadata value", value, MAX_TEXT);
        });
    }

    /** Only what the books depend on. The reconciler checks the rest, where it can name file and line. */
    private static void check(Config config) {
        distinct("provider", config.getProviders(), Provider::getName);
        distinct("tenant", config.getTenants(), Tenant::getName);
        for (Provider provider : config.getProviders()) {
            amounts(provider.getLimits());
            distinct("pool", provider.getPools(), Pool::getName);
            for (Pool pool : provider.getPools()) {
                amounts(pool.getLimits());
                distinct("label", pool.getTemplates(), Template::getLabel);
                pool.getTemplates().forEach(template -> amounts(template.getResources()));
            }
        }
        for (Tenant tenant : config.getTenants()) {
            amounts(tenant.getLimits());
            require(tenant.getWeight() > 0 && tenant.getWeight() <= MAX_AMOUNT, "a tenant's weight must be above 0");
        }
        config.getLabels()
                .forEach(label ->
                        require(label.getMinReady() <= MAX_MIN_READY, "min-ready must be at most " + MAX_MIN_READY));
    }

    private static void amounts(Map<String, Double> amounts) {
        amounts.forEach((resource, amount) ->
                require(amount >= 0 && amount <= MAX_AMOUNT, amount + " is not a usable amount of " + resource));
    }

    private static <T> void distinct(String what, List<T> items, Function<T, String> name) {
        Set<String> seen = new HashSet<>();
        items.stream().map(name).forEach(next -> require(seen.add(next), what + " " + next + " is there twice"));
    }

    private static void name(String what, String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException(what + " must not be blank");
        }
        atMost(what, text, MAX_NAME);
    }

    private static void atMost(String what, @Nullable String text, int length) {
        if (text != null && text.length() > length) {
            throw new IllegalArgumentException(
                    what + " must be at most " + length + " characters, not " + text.length());
        }
    }

    private static void require(boolean condition, String fault) {
        if (!condition) {
            throw new IllegalArgumentException(fault);
        }
    }
}
