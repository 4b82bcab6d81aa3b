package dev.podpool.system.kubelet;

import dev.podpool.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A copy of {@code examples/model} in which the node of {@code dev/cluster} is a compute node, with a password. */
record ExampleModel(Path folder) {
    static final String PASSWORD = "hunter2";

    static ExampleModel copyTo(Path folder) throws IOException {
        Programs.run(
                List.of("cp", "-rT", Programs.home().resolve("examples/model").toString(), folder.toString()));
        var model = new ExampleModel(folder);
        Files.createDirectories(folder.resolve("nodes"));
        model.setAddress("0.0.0.0");
        return model;
    }

    Path nodeFile() {
        return folder.resolve("nodes/node-1.ci.example.yml");
    }

    void setAddress(String address) throws IOException {
        replace(nodeFile(), """
                classes: [cluster.ci.kubernetes.compute]
                parameters:
                  _param: {single_address: %s}
                  kubernetes: {pool: {token: {kubelet: %s}}}
                """.formatted(address, PASSWORD));
    }

    /** The one-line change. */
    void setFailOnSwap(String value) throws IOException {
        Path init = folder.resolve("classes/cluster/ci/init.yml");
        replace(init, Files.readString(init).replaceAll("(kubelet_fail_on_swap:).*", "$1 " + value));
    }

    private static void replace(Path file, String text) throws IOException {
        Files.move(Files.writeString(Path.of(file + ".new"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
