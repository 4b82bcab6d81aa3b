package dev.podpool.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node as its requester sees it.
 *
 * @param alias What the CI system that asked through a door calls it. Every call takes it for the id.
 * @param kind pod, namespace or project.
 * @param pod Null unless the kind is pod.
 * @param container The container of the pod that the job runs in. Null means the first.
 * @param shellType The shell that Ansible should assume.
 * @param pythonPath The Python interpreter that Ansible should use.
 * @param attributes The pool's node-attributes.
 * @param lost Why the node no longer exists, if it died or was deleted while in use.
 * @param credential Only in answers about one fulfilled request that asked for credentials.
 */
public record GrantedNodeInfo(
        String id,
        @Nullable String alias,
        String label,
        String kind,
        String provider,
        String pool,
        String namespace,
        @Nullable String pod,
        @Nullable String container,
        String shellType,
        String pythonPath,
        Map<String, String> attributes,
        @Nullable String lost,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable CredentialInfo credential) {}
