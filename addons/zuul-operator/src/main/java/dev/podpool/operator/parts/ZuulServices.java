package dev.podpool.operator.parts;

import static dev.podpool.operator.parts.Workload.ORDERED;
import static dev.podpool.operator.parts.Workload.PARALLEL;
import static dev.podpool.operator.parts.Workload.ROLLING;

import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.apps.DeploymentStrategy;
import io.fabric8.kubernetes.api.model.apps.RollingUpdateDeployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.List;

/** Zuul itself: scheduler, executors, mergers, web, finger gateway and preview. */
final class ZuulServices {
    private static final long ZUUL_USER = 10001;
    private static final long MERGER_GRACE_SECONDS = 3600;
    private static final String STATE = "/var/lib/zuul";
    private static final String KEYSTORE = "zuul-keystore";
    private static final String SSHKEY = "zuul-executor-sshkey";

    /**
     * A scheduler only logs that it refuses a tenant file, so Zuul's own check comes first. This runs at start too,
     * because a starting scheduler keeps the layout that it finds in ZooKeeper.
     */
    private static final FileCheck RECONFIGURE = new FileCheck(
            "reconfigure",
            ZuulConf.TENANT_FOLDER + "/" + ZuulConf.TENANT_KEY,
            "zuul-admin tenant-conf-check && until zuul-scheduler smart-reconfigure; do sleep 5; done",
            0);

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
        zuul.launcher();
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
        RECONFIGURE.addTo(monitored(scheduler.placed(spec.scheduler())));
        part.want(scheduler.statefulSet(spec.scheduler().count(), ORDERED));
    }

    private void executor() {
        ZuulSpec.ExecutorSpec wanted = spec.executor();
        Workload executor = daemon("executor", "keystore", "executor", "merger", "connection")
                .runAs(ZUUL_USER)
                .port("logs", 7900)
                .placed(wanted)
                .env("ZUUL_EXECUTOR_SIGTERM_GRACEFUL", "1");
        ZooKeeperAccess.of(part).stopWithout(monitored(executor));
        // Bubblewrap needs it to make each job's sandbox.
        executor.container.setSecurityContext(
                new SecurityContextBuilder().withPrivileged(true).build());
        executor.pod.setTerminationGracePeriodSeconds(wanted.terminationGracePeriodSeconds());
        cache(executor, wanted.storageClassName(), wanted.storageSize());
        executor.secret("nodepool-private-key", sshkey(wanted.sshkey().secretName()), ZuulConf.SSHKEY_FOLDER);
        spec.jobVolumes()
                .forEach(job -> executor.volume(
                        OpenFields.volume(job), job.path(), job.access().equals("ro")));
        part.want(executor.headlessService("zuul-executor"));
        part.want(executor.statefulSet(wanted.count(), PARALLEL));
    }

    /** Zuul loads this key for every build, also where no node is reached over SSH. */
    private String sshkey(String given) {
        if (!given.isEmpty()) {
            part.require("executor.sshkey.secretName", given, "sshkey");
            return given;
        }
        SecretData kept = part.secret(SSHKEY);
        part.keep((kept.text("sshkey").isPresent() ? kept : SshKeys.addNew(kept)).toSecret(SSHKEY));
        return SSHKEY;
    }

    /** Zuul answers the probe once it has loaded its tenants, so a rollout takes down one pod at a time. */
    private static Workload monitored(Workload workload) {
        return workload.readyWhen(Workload.httpProbe("/health/ready", ZuulConf.MONITORING_PORT));
    }

    /** Zuul's own launcher, in the form that StackHPC's fork of the existing operator gives it. */
    private void launcher() {
        ZuulSpec.LauncherSpec wanted = spec.launcher();
        if (!wanted.usesZuulLauncher()) {
            part.retire("zuul-launcher", List.of(StatefulSet.class), "because spec.launcher.type is nodepool");
            return;
        }
        Workload launcher = LaunchersPart.equip(part, daemon("launcher", "keystore", "launcher", "connection"));
        cache(launcher, wanted.storageClassName(), wanted.storageSize());
        part.want(launcher.statefulSet(wanted.count(), PARALLEL));
    }

    private void merger() {
        Workload merger =
                daemon("merger", "merger", "connection").runAs(ZUUL_USER).placed(spec.merger());
        ZooKeeperAccess.of(part).stopWithout(merger);
        merger.pod.setTerminationGracePeriodSeconds(MERGER_GRACE_SECONDS);
        cache(merger, spec.merger().storageClassName(), spec.merger().storageSize());
        part.want(merger.statefulSet(spec.merger().count(), PARALLEL));
    }

    private void web() {
        Workload web = configured("web", "keystore", "database", "web", "fingergw", "connection", "auth")
                .port("zuul-web", ZuulConf.WEB_PORT)
                .placed(spec.web())
                .env(OpenFields.env(spec))
                .readyWhen(Workload.httpProbe("/", ZuulConf.WEB_PORT));
        var withoutGap = new RollingUpdateDeployment(new IntOrString(1), new IntOrString(0));
        part.want(web.service(spec.web().serviceType(), ZuulConf.WEB_PORT));
        part.want(web.deployment(spec.web().count(), new DeploymentStrategy(withoutGap, ROLLING.getType())));
    }

    private void fingergw() {
        Workload fingergw = configured("fingergw", "fingergw")
                .port("zuul-fingergw", ZuulConf.FINGER_PORT)
                .placed(spec.fingergw());
        part.want(fingergw.service(spec.fingergw().serviceType(), ZuulConf.FINGER_PORT));
        part.want(fingergw.deployment(spec.fingergw().count(), ROLLING));
    }

    private void preview() {
        Workload preview = Workload.zuul(part, "preview", spec.zuulPreviewImageVersion())
                .port("zuul-preview", 80)
                .placed(spec.preview())
                .env("ZUUL_API_URL", "http://zuul-web:" + ZuulConf.WEB_PORT + "/");
        part.want(preview.service(spec.preview().serviceType(), 80));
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
