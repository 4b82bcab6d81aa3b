package dev.podpool.bench;

import dev.podpool.testbed.Child;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import dev.podpool.testbed.Toolchain;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Whole command lines in real pods, as a shell runs them, in turns with what does the same through kubectl. */
final class JobsBench {
    private static final String CONFIG = """
            labels: [{name: debian, min-ready: 2}]
            providers:
              - name: east
                driver: openshiftpods
                context: %s
                pools: [{name: %s, labels: [{name: debian, image: "%s", image-pull: Never}]}]
            """;

    private static final String GITLAB_JOB = """
            export JOB_RESPONSE_FILE=job.json BUILD_FAILURE_EXIT_CODE=1 SYSTEM_FAILURE_EXIT_CODE=2
            [[ $(podpool gitlab config) =~ gitlab-1-[0-9a-f-]+ ]] && export PODPOOL_GITLAB_REQUEST=$BASH_REMATCH
            podpool gitlab prepare
            for stage in 1 2 3 4 5 6; do podpool gitlab run script.sh $stage; done
            podpool gitlab cleanup
            """;

    private final Scratch folder;
    private final int repeats;
    private String settings = "";

    private JobsBench(Scratch folder, int repeats) {
        this.folder = folder;
        this.repeats = repeats;
    }

    /** @param megabytes the size of the large file */
    static void run(int repeats, int megabytes) throws IOException {
        Cluster cluster = Cluster.shared();
        String namespace = cluster.newNamespace("jobs");
        String image = Toolchain.image(cluster);
        int port;
        try (var free = new ServerSocket(0)) {
            port = free.getLocalPort();
        }
        try (var folder = new Scratch();
                Child podpool = Child.podpool(
                        Map.of("KUBECONFIG", cluster.kubeconfig().toString()),
                        folder.resolve("log"),
                        "standalone",
                        "-c",
                        folder.write("nodepool.yaml", CONFIG.formatted(cluster.context(), namespace, image))
                                .toString(),
                        "--data=" + folder.resolve("data"),
                        "--port=" + port,
                        "--kafka-port=0")) {
            var bench = new JobsBench(folder, repeats);
            bench.settings = "set -eo pipefail; cd '%s'; export PATH='%s':$PATH PODPOOL_URL=http://127.0.0.1:%d\n"
                            .formatted(folder.resolve("."), Programs.home(), port)
                    + "export PODPOOL_TOKEN_FILE=data/admin-token KUBECONFIG=kubeconfig\n"
                    + "k() { '%s/bin/kubectl' --cache-dir cache \"$@\"; }\n".formatted(Programs.tool("kubernetes"));
            Installation.eventually().until(() -> bench.shell("cat log").contains("Ready on"));
            bench.measure(
                    megabytes,
                    "k --kubeconfig '%s' -n %s run --rm --attach --restart=Never --image=%s --image-pull-policy=Never job-$RANDOM -- true"
                            .formatted(cluster.kubeconfig(), namespace, image));
        }
    }

    private void measure(int megabytes, String kubectlRun) {
        folder.write("script.sh", "true\n");
        folder.write("job.json", """
                {"id": 1, "image": {"name": "debian"}, "git_info": {"repo_url": "https://gitlab.example.org/a/b.git"}}
                """);
        shell("""
                podpool request debian --id node --credentials; podpool kubeconfig node >kubeconfig
                mkdir 10 10000; head -c %dM /dev/urandom >large
                head -c 20K large | split -b 2K - 10/; head -c 20000K large | split -a 4 -b 2K - 10000/
                """.formatted(megabytes));
        settings += "pod=" + shell("podpool exec node -- uname -n") + "\n";
        System.out.println("| Job | podpool, ms | kubectl, ms |\n|---|---|---|");
        row("run true, on a warm pod and on a new one", "podpool run debian -- true", kubectlRun);
        row("exec true", "podpool exec node -- true", "k exec $pod -- true");
        row(
                "exec with -e, -w and --timeout",
                "podpool exec -e A=b -w /tmp --timeout 1m node -- true",
                "k exec $pod -- env -C /tmp A=b timeout 60 true");
        row("exec -t", "podpool exec -t node -- true </dev/null", "k exec -t $pod -- true </dev/null");
        for (String name : List.of("10", "10000", "large")) {
            String what = name.equals("large") ? megabytes + " MiB" : name + " files";
            row(
                    "cp in, " + what,
                    "podpool cp %s node:/p%1$s".formatted(name),
                    "k cp %s $pod:/k$RANDOM".formatted(name));
            row(
                    "cp out, " + what,
                    "podpool cp node:/p%s p%1$s".formatted(name),
                    "k cp $pod:/p%s k%1$s".formatted(name));
        }
        row(
                "output of " + megabytes + " MiB",
                "podpool exec node -- cat /plarge | wc -c",
                "k exec $pod -- cat /plarge | wc -c");
        row("a GitLab job of six stages", GITLAB_JOB, null);
    }

    /** Two runs come first, since they make the command's class archive. */
    private void row(String job, String podpool, @Nullable String kubectl) {
        var own = new Samples();
        var peer = new Samples();
        for (int round = -2; round < repeats; round++) {
            Installation.eventually().until(() -> shell("podpool list").contains(" ready "));
            time(podpool, round < 0 ? new Samples() : own);
            if (kubectl != null && round >= 0) {
                time(kubectl, peer);
                shell("k exec $pod -- sh -c 'rm -rf /k[0-9]*'");
            }
        }
        System.out.printf("| %s | %s | %s |%n", job, own.withSpread(), kubectl == null ? "" : peer.withSpread());
    }

    private void time(String line, Samples samples) {
        List<String> output = shell(
                        "began=${EPOCHREALTIME/[.,]}\n" + line + "\necho; echo $((${EPOCHREALTIME/[.,]} - began))")
                .lines()
                .toList();
        samples.add(Long.parseLong(output.get(output.size() - 1)) / 1e3);
    }

    private String shell(String lines) {
        return Programs.run(List.of("bash", "-c", settings + lines)).strip();
    }
}
