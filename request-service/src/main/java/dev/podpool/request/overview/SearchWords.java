package dev.podpool.request.overview;

import dev.podpool.api.EnumNames;
import dev.podpool.door.Doors;
import dev.podpool.events.Hold;
import dev.podpool.events.Node;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.formats.PoolNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A filter: a request or node passes if it mentions each word, in any case. Metadata reads as {@code key=value}. */
public final class SearchWords {
    public static final int MAX_LENGTH = 500;

    private final String text;
    private final List<String> words;

    public SearchWords(String filter) {
        // What is pasted from a chat or a web page may have spaces of no width around it.
        text = filter.replaceAll("[\\s\\p{Z}\\p{Cf}]+", " ").strip();
        words = Stream.of(lower(text).split(" "))
                .filter(word -> !word.isEmpty())
                .distinct()
                .toList();
    }

    String text() {
        return text;
    }

    /** The filter, if it could be the whole id of a request. */
    public Optional<String> asId() {
        return Optional.of(text).filter(word -> word.matches("[\\w.:-]{1,128}"));
    }

    /** The stored reason of a waiting request may be out of date, so it is not searched. */
    boolean pass(RequestStatus status) {
        return words.stream()
                .allMatch(word -> has(status.getId(), word)
                        || has(EnumNames.of(status.getState()), word)
                        || has(status.getTenant(), word)
                        || status.getLabels().stream().anyMatch(label -> has(label, word))
                        || (status.getState() != RequestState.WAITING && has(status.getReason(), word))
                        || (status.getFailure() != null && has(EnumNames.of(status.getFailure()), word))
                        || describes(status, word));
    }

    /** @param request the node's, if that is still known */
    boolean pass(Node node, @Nullable RequestStatus request) {
        Hold hold = node.getHold();
        return words.stream()
                .allMatch(word -> has(node.getId(), word)
                        || has(EnumNames.of(node.getState()), word)
                        || (node.getStuck() && has("stuck", word))
                        || has(node.getLabel(), word)
                        || has(
                                PoolNames.of(
                                        node.getSite().getProvider(),
                                        node.getSite().getPool()),
                                word)
                        || has(node.getPod(), word)
                        || has(node.getHost(), word)
                        || has(node.getTenant(), word)
                        || has(node.getRequestId(), word)
                        || has(Doors.nodeAlias(node.getId(), node.getRequestId()), word)
                        || (hold != null && (has(hold.getOwner(), word) || has(hold.getReason(), word)))
                        || (request != null && describes(request, word)));
    }

    boolean passAll() {
        return words.isEmpty();
    }

    private static boolean describes(RequestStatus status, String word) {
        boolean pair = word.contains("=");
        for (Map.Entry<String, String> fact : status.getMetadata().entrySet()) {
            if (pair
                    ? has(fact.getKey() + "=" + fact.getValue(), word)
                    : has(fact.getValue(), word) || has(fact.getKey(), word)) {
                return true;
            }
        }
        return has(status.getRequestor(), word);
    }

    private static boolean has(@Nullable String field, String word) {
        return field != null && lower(field).contains(word);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
