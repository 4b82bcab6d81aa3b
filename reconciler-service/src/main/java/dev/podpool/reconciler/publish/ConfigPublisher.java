package dev.podpool.reconciler.publish;

import dev.podpool.client.RefusedException;
import dev.podpool.events.Actor;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Proposes a config to the allocator, unless it is in force already or the installation has another source. */
public final class ConfigPublisher {
    public enum Result {
        PUBLISHED,
        UNCHANGED,
        /** The installation takes its config from the other source. */
        OTHER_SOURCE,
        /** Another publisher came between our reading the version and our proposal. */
        OVERTAKEN
    }

    /**
     * What came of a proposal.
     *
     * @param before the config that was in force when it was made
     */
    public record Publication(Result result, Optional<ConfigInForce> before) {
        /** The version that holds the config, if it is now in force. */
        public long version() {
            return before.map(ConfigInForce::getVersion).orElse(0L) + (result == Result.PUBLISHED ? 1 : 0);
        }
    }

    private final Supplier<Optional<ConfigInForce>> inForce;
    private final Function<ConfigChanged, Reply> allocator;

    public ConfigPublisher(Supplier<Optional<ConfigInForce>> inForce, Function<ConfigChanged, Reply> allocator) {
        this.inForce = inForce;
        this.allocator = allocator;
    }

    /**
     * Blocks until the allocator has answered.
     *
     * @param switchSource whether to make {@code source} the installation's source if it has the other
     */
    public Publication publish(Config config, ConfigSource source, boolean switchSource) {
        Optional<ConfigInForce> before = inForce.get();
        boolean otherSource = before.filter(old -> old.getSource() != source).isPresent();
        boolean same = before.filter(old -> old.getConfig().equals(config)).isPresent();
        if (otherSource ? !switchSource : same) {
            return new Publication(otherSource ? Result.OTHER_SOURCE : Result.UNCHANGED, before);
        }
        long replaces = before.map(ConfigInForce::getVersion).orElse(0L);
        String author = source == ConfigSource.WATCHED
                ? "the watched config"
                : System.getProperty("user.name") + " with config-apply";
        Reply reply = allocator.apply(new ConfigChanged(replaces, source, config, new Actor(author, true, null)));
        if (reply.getOutcome() == Outcome.CONFLICT) {
            return new Publication(Result.OVERTAKEN, before);
        }
        RefusedException.unlessDone(reply);
        return new Publication(Result.PUBLISHED, before);
    }
}
