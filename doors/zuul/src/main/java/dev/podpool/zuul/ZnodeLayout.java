package dev.podpool.zuul;

import java.util.List;

/** Where the protocol keeps things in ZooKeeper, under a root such as {@code /nodepool}. */
record ZnodeLayout(String root) {
    String requests() {
        return root + "/requests";
    }

    String requestLocks() {
        return root + "/requests-lock";
    }

    String nodes() {
        return root + "/nodes";
    }

    String pools() {
        return root + "/components/pool";
    }

    String elections() {
        return root + "/elections";
    }

    /** What the bridge mirrors. */
    List<String> folders() {
        return List.of(requests(), requestLocks(), nodes(), pools());
    }

    String request(String name) {
        return requests() + "/" + name;
    }

    String requestLock(String name) {
        return requestLocks() + "/" + name;
    }

    String node(String name) {
        return nodes() + "/" + name;
    }

    String nodeLock(String name) {
        return node(name) + "/lock";
    }

    String pool(String name) {
        return pools() + "/" + name;
    }
}
