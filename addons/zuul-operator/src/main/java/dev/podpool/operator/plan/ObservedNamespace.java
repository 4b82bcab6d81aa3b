package dev.podpool.operator.plan;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.List;
import java.util.Optional;

/** One namespace as it is now. The objects belong to a cache: copy one before changing it. */
public interface ObservedNamespace {
    /** Gives the same answer each time, so that one plan never sees a secret as both absent and present. */
    <T extends HasMetadata> Optional<T> get(Class<T> type, String name);

    <T extends HasMetadata> List<T> list(Class<T> type);

    List<StorageClass> storageClasses();

    /** The schema of another operator's resource, if that operator is installed. */
    Optional<JsonNode> schemaOf(Class<? extends HasMetadata> addon);
}
