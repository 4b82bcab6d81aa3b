package dev.podpool.request.view;

import dev.podpool.api.EnumNames;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a listing. A part that is null lets everything pass.
 *
 * @param state one or more, with commas between them
 */
public record ListFilter(
        @Nullable String tenant,
        @Nullable String label,
        @Nullable String state,
        @Nullable String requestor,
        @Nullable String provider) {
    public static final ListFilter NONE = new ListFilter(null, null, null, null, null);

    /** Throws an {@code IllegalArgumentException} for a state that no listed thing can have. */
    <E extends Enum<E>> List<E> states(List<E> possible) {
        if (state == null) {
            return possible;
        }
        List<String> names = possible.stream().map(EnumNames::of).toList();
        List<String> wanted = Stream.of(state.split(",", -1)).map(String::strip).toList();
        if (!names.containsAll(wanted)) {
            throw new IllegalArgumentException("state must be one of " + String.join(", ", names));
        }
        return possible.stream()
                .filter(symbol -> wanted.contains(EnumNames.of(symbol)))
                .toList();
    }

    static boolean passes(@Nullable String wanted, @Nullable String actual) {
        return wanted == null || wanted.equals(actual);
    }
}
