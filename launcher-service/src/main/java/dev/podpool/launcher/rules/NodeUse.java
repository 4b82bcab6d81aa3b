package dev.podpool.launcher.rules;

import dev.podpool.events.Node;
import dev.podpool.launcher.manifests.PartMarks;
import org.jspecify.annotations.Nullable;

/**
 * Whether a job has had a node.
 *
 * @param holder who has had it, as {@link PartMarks} names holders. Null if a job may have, but it is not known which
 * @param evidence the same in words
 */
public record NodeUse(@Nullable String holder, String evidence) {
    public static final NodeUse NONE = new NodeUse(PartMarks.NOBODY, "");

    public static NodeUse by(@Nullable String holder) {
        if (holder == null || holder.equals(PartMarks.NOBODY)) {
            return NONE;
        }
        return new NodeUse(
                holder, holder.equals(PartMarks.HOLD) ? "it was held" : "it was handed to request " + holder);
    }

    /** Whether the node may go to, or be deleted for, the request that its record names. */
    boolean allows(Node node) {
        return PartMarks.NOBODY.equals(holder) || PartMarks.holderOf(node).equals(holder);
    }
}
