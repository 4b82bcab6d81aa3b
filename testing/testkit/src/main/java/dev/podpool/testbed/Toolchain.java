package dev.podpool.testbed;

import java.nio.file.Path;

/** An image of Debian's packages, with gcc, make, git, bash and PostgreSQL. User 999 is postgres. */
public final class Toolchain {
    private Toolchain() {}

    /** Loads the image unless the cluster has it, and returns its name. */
    public static synchronized String image(Cluster cluster) {
        Path root = Programs.tool("toolchain");
        String name = "localhost/podpool/" + root.getFileName() + ":latest";
        if (!cluster.dev("enter", "ctr", "--namespace", "k8s.io", "images", "list", "--quiet")
                .contains(name)) {
            cluster.dev("image", name, root.toString());
        }
        return name;
    }
}
