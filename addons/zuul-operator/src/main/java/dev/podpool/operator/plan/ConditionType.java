package dev.podpool.operator.plan;

/** The conditions beside {@code Ready}. Each is true unless there is a finding about it. */
public enum ConditionType {
    SPEC("Accepted"),
    STORAGE("StorageReady"),
    CERTIFICATES("CertificatesReady"),
    ZOOKEEPER("ZooKeeperReady"),
    DATABASE("DatabaseReady"),
    ZUUL("ZuulReady"),
    LAUNCHERS("LaunchersReady"),
    REGISTRY("RegistryReady"),
    /** Zuul works on its old claims, so this one has no say in {@code Ready}. */
    STORAGE_CHANGE("StorageUpToDate");

    final String condition;

    ConditionType(String condition) {
        this.condition = condition;
    }
}
