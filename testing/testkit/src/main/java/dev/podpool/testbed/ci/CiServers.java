package dev.podpool.testbed.ci;

import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Scratch;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A Gitea and a GitHub stand-in that pods can reach, an image with their runners, and config lines for them. */
public final class CiServers implements AutoCloseable {
    public final GitHubStandIn github = new GitHubStandIn();
    public final GiteaServer gitea;
    public final Path giteaToken;
    private final Scratch folder = new Scratch();
    private final PortForPods githubForPods;
    private final PortForPods giteaForPods;

    public CiServers(Cluster cluster) {
        var image = CompletableFuture.runAsync(() -> RunnerImage.load(cluster));
        gitea = new GiteaServer();
        giteaToken = folder.write("gitea-token", gitea.token("write:organization,read:repository") + "\n");
        folder.write("github-token", GitHubStandIn.TOKEN + "\n");
        githubForPods = new PortForPods(cluster, github.port());
        giteaForPods = new PortForPods(cluster, gitea.port());
        image.join();
    }

    /** An item of a pool's labels. */
    public String label(String name) {
        return "{name: %s, image: \"%s\", image-pull: Never, env: [{name: STAND_IN_URL, value: \"%s\"}]}"
                .formatted(name, RunnerImage.NAME, githubForPods.url());
    }

    /** An entry of the config's runners, with more keys. */
    public String githubEntry(String keys) {
        return "{system: github, url: \"%s\", scope: acme, secret-file: \"%s\", %s}"
                .formatted(github.url(), folder.resolve("github-token"), keys);
    }

    public String giteaEntry(String keys) {
        return "{system: gitea, url: \"%s\", url-for-pods: \"%s\", scope: acme, secret-file: \"%s\", %s}"
                .formatted(gitea.url(), giteaForPods.url(), giteaToken, keys);
    }

    /** A workflow with one job for each of {@code count} values of {@code $N}. */
    public static String workflow(String label, int count, String script) {
        return """
                on: push
                jobs:
                  build:
                    runs-on: %s
                    strategy: { matrix: {n: %s}}
                    steps:
                      - shell: sh
                        env: {N: "${{ matrix.n }}"}
                        run: |
                          %s
                """.formatted(label, IntStream.rangeClosed(1, count).boxed().toList(), script);
    }

    @Override
    public void close() {
        githubForPods.close();
        giteaForPods.close();
        github.close();
        gitea.close();
        folder.close();
    }
}
