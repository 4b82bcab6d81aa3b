package dev.podpool.operator.parts;

import static dev.podpool.operator.parts.Workload.ORDERED;
import static dev.podpool.operator.parts.Workload.PARALLEL;
import static dev.podpool.operator.parts.Workload.ROLLING;

import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.apps.DeploymentStrategy;
import io.fabric8.kubernetes.api.model.apps.RollingUpdateDeployment;

/** Zuul itself: scheduler, executors, mergers, web, finger gateway and preview. */
final class ZuulServices {
    private static final long ZUUL_USER = 10001;
    private static final long MERGER_GRACE_SECONDS = 3600;
    private static final String STATE = "/var/lib/zuul";
    private static final String KEYSTORE = "zuul-keystore";
    private static final String NODE_PORT = "NodePort";

    /**
     * Only a process in the pod can tell when the kubelet has brought in the new file, and this way the operator needs
     * no right to enter pods. It runs once at start too, because a starting scheduler keeps the layout that it finds.
     */
    private static final String RECONFIGURE = """
            trap exit TERM
            loaded=
            while :; do
              pause=2
              current=$(sha256sum <"$1")
              if [ "$current" != "$loaded" ]; then
                if zuul-scheduler smart-reconfigure; then
                  loaded=$current
                  echo "Sent smart-reconfigure for $current"
                else
                  pause=15
                fi
              fi
              sleep $pause & wait
            done
            """;

    private final PartPlan part;
    private final ZuulSpec spec;
    private final ZuulConf conf;

    private ZuulServices(PartPlan part) {
        this.part = part;
        this.spec = part.spec();
        this.conf = new ZuulConf(part, keystorePassword(part), DatabasePart.uri(part));
    }

    static void plan(PartPlan part) {
        var zuul = new ZuulServices(part);
        part.want(zuul.conf.secret());
        zuul.scheduler();
        zuul.executor();
        zuul.merger();
        zuul.web();
        zuul.fingergw();
        zuul.preview();
    }

    /** Projects' keys in ZooKeeper are encrypted with it, so a new one is made only if no copy is left. */
    private static String keystorePassword(PartPlan part) {
        SecretData kept = part.secret(KEYSTORE);
        String password = kept.text("password")
                .or(() -> ZuulConf.valueInUse(part, "keystore", "password"))
                .orElseGet(() -> SecretData.newPassword(512));
        part.keep(kept.with("password", password).toSecret(KEYSTORE));
        return password.strip();
    }

    private void scheduler() {
        String tenants = spec.scheduler().config().secretName();
        part.require("scheduler.config.secretName", tenants, ZuulConf.TENANT_KEY);
        Workload scheduler = daemon("scheduler", "keystore", "scheduler", "database", "web", "merger", "connection")
                .env(OpenFields.env(spec))
                .secret("zuul-tenant-config", tenants, ZuulConf.TENANT_FOLDER)
                .claim(new ClaimTemplate("zuul-scheduler", spec.scheduler().storageClassName(), "80Gi"), STATE);
        scheduler
                .pod
                .getContainers()
                .add(new ContainerBuilder(scheduler.container)
                        .withName("reconfigure")
                        .withArgs(
                                "/bin/sh",
                                "-c",
                                RECONFIGURE,
                                "reconfigure",
                                ZuulConf.TENANT_FOLDER + "/" + ZuulConf.TENANT_KEY)
                        .build());
        part.want(scheduler.statefulSet(spec.scheduler().count(), ORDERED));
    }

    private void executor() {
        ZuulSpec.ExecutorSpec wanted = spec.executor();
        Workload executor = daemon("executor", "keystore", "executor", "merger", "connection")
                .runAs(ZUUL_USER)
                .port("logs", 7900)
                .env("ZUUL_EXECUTOR_SIGTERM_GRACEFUL", "1");
        // Bubblewrap needs it to make each job's sandbox.
        executor.container.setSecurityContext(
                new SecurityContextBuilder().withPrivileged(true).build());
        executor.pod.setTerminationGracePeriodSeconds(wanted.terminationGracePeriodSeconds());
        cache(executor, wanted.storageClassName(), wanted.storageSize());
        String sshkey = wanted.sshkey().secretName();
        if (!sshkey.isEmpty()) {
            part.require("executor.sshkey.secretName", sshkey, "sshkey");
            executor.secret("nodepool-private-key", sshkey, ZuulConf.SSHKEY_FOLDER);
        }
        spec.jobVolumes()
                .forEach(job -> executor.volume(
                        OpenFields.volume(job), job.path(), job.access().equals("ro")));
        part.want(executor.headlessService("zuul-executor"));
        part.want(executor.statefulSet(wanted.count(), PARALLEL));
    }

    private void merger() {
        Workload merger = daemon("merger", "merger", "connection").runAs(ZUUL_USER);
        merger.pod.setTerminationGracePeriodSeconds(MERGER_GRACE_SECONDS);
        cache(merger, spec.merger().storageClassName(), spec.merger().storageSize());
        part.want(merger.statefulSet(spec.merger().count(), PARALLEL));
    }

    private void web() {
        Workload web = configured("web", "keystore", "database", "web", "fingergw", "connection", "auth")
                .port("zuul-web", ZuulConf.WEB_PORT)
                .env(OpenFields.env(spec))
                .readyWhen(Workload.httpProbe("/", ZuulConf.WEB_PORT));
        var withoutGap = new RollingUpdateDeployment(new IntOrString(1), new IntOrString(0));
        part.want(web.service(NODE_PORT, ZuulConf.WEB_PORT));
        part.want(web.deployment(spec.web().count(), new DeploymentStrategy(withoutGap, ROLLING.getType())));
    }

    private void fingergw() {
        Workload fingergw = configured("fingergw", "fingergw").port("zuul-fingergw", ZuulConf.FINGER_PORT);
        part.want(fingergw.service(NODE_PORT, ZuulConf.FINGER_PORT));
        part.want(fingergw.deployment(spec.fingergw().count(), ROLLING));
    }

    private void preview() {
        Workload preview = Workload.zuul(part, "preview", spec.zuulPreviewImageVersion())
                .port("zuul-preview", 80)
                .env("ZUUL_API_URL", "http://zuul-web:" + ZuulConf.WEB_PORT + "/");
        part.want(preview.service(NODE_PORT, 80));
        part.want(preview.deployment(spec.preview().count(), ROLLING));
    }

    private Workload configured(String program, String... reads) {
        return conf.mountIn(Workload.zuul(part, program, spec.zuulImageVersion()), reads);
    }

    private Workload daemon(String program, String... reads) {
        return configured(program, reads).args("/usr/local/bin/zuul-" + program, "-f", "-d");
    }

    private static void cache(Workload workload, String storageClass, String size) {
        if (storageClass.isEmpty()) {
            workload.scratch("zuul-var", STATE);
        } else {
            workload.claim(new ClaimTemplate("zuul-var", storageClass, size), STATE);
        }
    }
}
