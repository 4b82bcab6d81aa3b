package dev.podpool.config;

/** What a label sizes with a key for the request and one for the limit, and a pool has defaults for. */
enum SizeKey {
    CPU("cpu", "cpu"),
    MEMORY("memory", "memory"),
    STORAGE("storage", "ephemeral-storage");

    final String key;
    final String kubernetesName;

    SizeKey(String key, String kubernetesName) {
        this.key = key;
        this.kubernetesName = kubernetesName;
    }

    String limitKey() {
        return key + "-limit";
    }

    ResourceType resource() {
        return ResourceType.named(kubernetesName);
    }
}
