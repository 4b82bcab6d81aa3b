package dev.podpool.operator.parts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.podpool.operator.plan.PlanStep;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZuulServicesTest {
    private final Scene scene = new Scene();

    @Test
    void aSecondPlanWantsExactlyWhatTheFirstMade() {
        scene.spec("registry: {count: 2, config: {secretName: registry}}")
                .secret("registry", "registry.yaml", "registry: {}");
        var first = scene.reconcile().steps().stream().map(PlanStep::object).toList();

        assertThat(scene.reconcile().steps().stream().map(PlanStep::object).toList())
                .isEqualTo(first);
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void imagesFollowPrefixAndVersions() {
        scene.spec("""
                imagePrefix: mirror.test/ci/
                zuulImageVersion: z
                zuulPreviewImageVersion: p
                zuulRegistryImageVersion: r
                nodepoolImageVersion: np
                registry: {count: 1, config: {secretName: registry}}
                """).secret("registry", "registry.yaml", "registry: {}").reconcile();

        assertThat(scene.templates().values())
                .extracting(pods -> pods.getSpec().getContainers().get(0).getImage())
                .containsExactlyInAnyOrder(
                        "mirror.test/ci/zuul-scheduler:z",
                        "mirror.test/ci/zuul-executor:z",
                        "mirror.test/ci/zuul-merger:z",
                        "mirror.test/ci/zuul-web:z",
                        "mirror.test/ci/zuul-fingergw:z",
                        "mirror.test/ci/zuul-preview:p",
                        "mirror.test/ci/zuul-registry:r",
                        "mirror.test/ci/nodepool-launcher:np",
                        "podpool:1",
                        "zookeeper:1",
                        "mariadb:1");
    }

    @Test
    void pullSecretsMayBeNamesOrObjects() {
        scene.spec("imagePullSecrets: [one, {name: two}]").reconcile();

        assertThat(scene.templates().values())
                .allSatisfy(pods -> assertThat(pods.getSpec().getImagePullSecrets())
                        .extracting(LocalObjectReference::getName)
                        .containsExactly("one", "two"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{KUBECONFIG: /mine, PORT: 3128}",
                "[{name: KUBECONFIG, value: /mine}, {name: PORT, value: 3128}]"
            })
    void envMayBeAMapOrAListAndBeatsTheDefaultKubeconfig(String env) {
        scene.spec("externalConfig: {kubernetes: {secretName: kube}}\nenv: " + env)
                .secret("kube", "kube.config", "{}")
                .reconcile();

        for (String workload : List.of("zuul-scheduler", "zuul-web", "podpool", "nodepool-launcher-cloud")) {
            assertThat(scene.pod(workload).getContainers().get(0).getEnv())
                    .filteredOn(variable -> !variable.getName().startsWith("PODPOOL_"))
                    .extracting(EnvVar::getName, EnvVar::getValue)
                    .containsExactly(tuple("KUBECONFIG", "/mine"), tuple("PORT", "3128"));
        }
    }

    @Test
    void jobVolumesAreMountedAndNamedInZuulConf() {
        scene.spec("""
                jobVolumes:
                  - {context: trusted, access: ro, path: /a, volume: {name: a, hostPath: {path: /srv}}}
                  - {context: trusted, access: ro, path: /b, volume: {name: b, configMap: {name: certs}}}
                  - {context: untrusted, access: rw, path: /c, volume: {name: a, hostPath: {path: /srv}}}
                """).reconcile();

        assertThat(scene.zuulConf()).contains("trusted_ro_paths=/a:/b\n", "untrusted_rw_paths=/c\n");
        assertThat(scene.pod("zuul-executor").getContainers().get(0).getVolumeMounts())
                .extracting(VolumeMount::getName, VolumeMount::getMountPath, VolumeMount::getReadOnly)
                .contains(tuple("a", "/a", true), tuple("b", "/b", true), tuple("a", "/c", false));
        assertThat(scene.pod("zuul-executor").getVolumes()).doesNotHaveDuplicates();
    }

    @Test
    void countsAndGracePeriodsReachThePods() {
        scene.spec("{scheduler: {count: 2}, executor: {count: 3, terminationGracePeriodSeconds: 7}}")
                .reconcile();

        assertThat(List.of("zuul-scheduler", "zuul-executor", "zuul-merger"))
                .extracting(name -> scene.set(name).getSpec().getReplicas())
                .containsExactly(2, 3, 0);
        assertThat(scene.pod("zuul-executor").getTerminationGracePeriodSeconds())
                .isEqualTo(7);
        assertThat(scene.pod("zuul-merger").getTerminationGracePeriodSeconds()).isEqualTo(3600);
    }

    @Test
    void everyServicePortLeadsToAPortOfItsPods() {
        scene.reconcile();

        assertThat(scene.list(Service.class)).hasSize(8).allSatisfy(service -> {
            var pods = scene.templates().values().stream()
                    .filter(template -> template.getMetadata()
                            .getLabels()
                            .entrySet()
                            .containsAll(service.getSpec().getSelector().entrySet()))
                    .findAny()
                    .orElseThrow();
            assertThat(pods.getSpec().getContainers().get(0).getPorts())
                    .extracting(ContainerPort::getName)
                    .containsAll(service.getSpec().getPorts().stream()
                            .map(port -> port.getTargetPort().getStrVal())
                            .toList());
        });
        assertThat(scene.pod("zuul-preview").getContainers().get(0).getEnv())
                .extracting(EnvVar::getValue)
                .containsExactly("http://zuul-web:9000/");
    }

    @Test
    void settingsAndSecretsReachTheirSections() {
        scene.spec("""
                        web: {root: 'https://ci.test/', status_url: 'https://ci.test/status'}
                        merger: {count: 1, git_user_name: Zuul, git_timeout: 5}
                        executor: {disk_limit_per_job: -1}
                        connections: {GitHub_App: {driver: github, app_id: 7, token: inline, secretName: app}}
                        auth: {admin: {driver: HS256, secretName: signing}}
                        """)
                .secret("app", "token", "100%\n")
                .secret("app", "app_key", "PEM")
                .secret("signing", "secret", "s")
                .reconcile();

        assertThat(scene.zuulConf())
                .contains("root=https://ci.test/\nstatus_url=https://ci.test/status\n", "disk_limit_per_job=-1\n")
                .contains(
                        "[merger]\ngit_timeout=5\ngit_user_name=Zuul\n\n",
                        "[auth \"admin\"]\ndriver=HS256\nsecret=s\n\n")
                .contains(
                        "[connection \"GitHub_App\"]\napp_id=7\napp_key=/etc/zuul/connections/GitHub_App/app_key\ndriver=github\ntoken=100%%\n\n");
        assertThat(scene.pod("zuul-web").getContainers().get(0).getVolumeMounts())
                .filteredOn(mount -> mount.getMountPath().equals("/etc/zuul/connections/GitHub_App"))
                .singleElement()
                .extracting(VolumeMount::getName)
                .asString()
                .matches("connection-github-app-[0-9a-f]{8}");
    }

    @Test
    void anExternalZooKeeperAndItsSecretReachEveryClient() {
        scene.reconcile()
                .spec("zookeeper: {hosts: 'a:1, b/ci', secretName: own}")
                .secret("own", "ca.crt", "x")
                .secret("own", "tls.crt", "x")
                .secret("own", "tls.key", "x")
                .reconcile();

        assertThat(scene.get(StatefulSet.class, "zookeeper")).isEmpty();
        assertThat(scene.zuulConf()).contains("hosts=a:1,b:2281/ci\n");
        assertThat(scene.text("nodepool-config-main-cloud", "nodepool.yaml"))
                .contains("- {host: a, port: 1}\n- {chroot: /ci, host: b, port: 2281}");
        assertThat(scene.templates().values().stream()
                        .flatMap(pods -> pods.getSpec().getVolumes().stream())
                        .filter(volume -> volume.getName().equals("zookeeper-client-tls")))
                .hasSize(7)
                .allMatch(volume -> volume.getSecret().getSecretName().equals("own"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tenants  | main.yaml     |
            ssh      | sshkey        |
            signing  | secret        | zuul-web
            db       | dburi         | zuul-scheduler zuul-web
            gerrit   | sshkey        | zuul-executor zuul-merger zuul-scheduler zuul-web
            gerrit   | password      | zuul-executor zuul-merger zuul-scheduler zuul-web
            clouds   | clouds.yaml   | nodepool-launcher-cloud podpool
            other    | anything      |
            """)
    void aChangedSecretRestartsOnlyWhatReadsItAtStart(String secret, String key, String restarted) {
        scene.spec("""
                        database: {secretName: db}
                        executor: {sshkey: {secretName: ssh}}
                        connections: {review: {secretName: gerrit}}
                        auth: {admin: {secretName: signing}}
                        externalConfig: {openstack: {secretName: clouds}}
                        """)
                .secret("db", "dburi", "a")
                .secret("ssh", "sshkey", "a")
                .secret("gerrit", "sshkey", "a")
                .secret("signing", "secret", "a")
                .secret("clouds", "clouds.yaml", "a");

        assertThat(scene.restartsAfter(() -> scene.secret(secret, key, "b")))
                .isEqualTo(restarted == null ? List.of() : List.of(restarted.split(" ")));
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void theExecutorsGetAKeyThatOutlivesTheZuul() {
        String key = scene.reconcile().text("zuul-executor-sshkey", "sshkey");

        assertThat(key).startsWith("-----BEGIN OPENSSH PRIVATE KEY-----\n");
        assertThat(scene.reconcile().text("zuul-executor-sshkey", "sshkey")).isEqualTo(key);
        assertThat(scene.get(Secret.class, "zuul-executor-sshkey")
                        .orElseThrow()
                        .getMetadata()
                        .getOwnerReferences())
                .isEmpty();
        assertThat(scene.pod("zuul-executor").getVolumes())
                .anyMatch(volume -> volume.getSecret() != null
                        && volume.getSecret().getSecretName().equals("zuul-executor-sshkey"));
    }

    @Test
    void aNewZuulExposesNothingUnaskedAndAnOldOneStaysReachable() {
        scene.spec("registry: {count: 1, config: {secretName: registry}}")
                .secret("registry", "registry.yaml", "registry: {}");
        assertThat(scene.reconcile().list(Service.class))
                .allMatch(service -> service.getSpec().getType().equals("ClusterIP"));
        assertThat(scene.zuulConf()).contains("root=http://zuul-web.ci:9000/\n");

        scene.spec("web: {serviceType: NodePort}").reconcile();
        scene.spec("web: {serviceType: ''}").reconcile();

        assertThat(scene.get(Service.class, "zuul-web").orElseThrow().getSpec().getType())
                .isEqualTo("NodePort");
    }

    @ParameterizedTest
    @CsvSource({
        "scheduler, zuul-scheduler", "executor, zuul-executor", "merger, zuul-merger", "web, zuul-web",
        "fingergw, zuul-fingergw", "preview, zuul-preview", "registry, zuul-registry", "zookeeper, zookeeper",
        "database, zuul-db", "launcher, podpool", "launcher, nodepool-launcher-cloud"
    })
    void eachSectionSizesAndPlacesItsPods(String section, String workload) {
        scene.spec("registry: {count: 1, config: {secretName: registry}}")
                .secret("registry", "registry.yaml", "registry: {}");
        scene.spec(section + """
                :
                  resources: {requests: {cpu: 2}, limits: {memory: 4Gi}}
                  nodeSelector: {role: ci}
                  tolerations: [{key: ci, operator: Exists}]
                """).reconcile();

        var pod = scene.pod(workload);
        assertThat(pod.getNodeSelector()).containsEntry("role", "ci");
        assertThat(pod.getTolerations()).singleElement().hasFieldOrPropertyWithValue("key", "ci");
        assertThat(pod.getContainers().get(0).getResources().getRequests().get("cpu"))
                .hasToString("2");
        assertThat(pod.getContainers())
                .allMatch(container -> container.getResources().getLimits().containsKey("memory"));
        assertThat(scene.zuulConf()).doesNotContain("tolerations");
    }

    @Test
    void deletedPasswordsComeBackFromZuulConf() {
        String keystore = scene.reconcile().text("zuul-keystore", "password");
        String dburi = scene.text("zuul-db", "dburi");

        scene.delete(Secret.class, "zuul-keystore")
                .delete(Secret.class, "zuul-db")
                .reconcile();

        assertThat(scene.text("zuul-keystore", "password")).isEqualTo(keystore).hasSize(512);
        assertThat(scene.text("zuul-db", "dburi")).isEqualTo(dburi);
    }

    @Test
    void aValueThatWasEscapedForThePreviousOperatorIsNotEscapedAgain() {
        scene.spec("database: {secretName: db}")
                .secret("db", "dburi", "mysql://u:a%%40b@db/zuul")
                .secret("zuul-config", "zuul.conf", "[database]\ndburi=mysql://u:a%%40b@db/zuul\n");

        assertThat(scene.reconcile().problems())
                .singleElement()
                .asString()
                .contains("dburi of [database] was written with %%");
        assertThat(scene.secret("db", "dburi", "mysql://u:a%40b@db/zuul")
                        .reconcile()
                        .problems())
                .isEmpty();
        assertThat(scene.zuulConf()).contains("dburi=mysql://u:a%%40b@db/zuul\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            env: 7                                           | spec.env must be a map, or a list
            env: [{value: x}]                                | An entry of spec.env has no name
            env: [{name: a, valeu: x}]                       | spec.env a has the unknown keys [valeu]
            imagePullSecrets: [7]                            | An entry of spec.imagePullSecrets has no name
            executor: {count: many}                          | spec.executor.count has a value of the wrong type
            connections: {review: {hosts: [a]}}              | spec.connections.review.hosts must be text
            connections: {review: {'a=b': c}}                | 'a=b' cannot be a key
            connections: {'../x': {driver: git}}             | '../x' in spec.connections must be a name
            connections: {review: {secretName: absent}}      | Secret absent does not exist (spec.connections.review.secretName)
            executor: {sshkey: {secretName: tenants}}        | Secret tenants has no sshkey
            scheduler: {config: {secretName: zuul-config}}   | which the operator writes itself
            zookeeper: {hosts: 'a:b'}                        | 'a:b' in spec.zookeeper.hosts is not HOST:PORT
            executor: {storageClassName: fast, storageSize: '0'} | '0' is not a volume size
            jobVolumes: [{context: trusted, access: ro, path: '/a:/etc', volume: {name: a}}] | have no colon
            jobVolumes: [{context: trusted, access: ro, path: /a, volume: {name: a, hostpath: {}}}] | unknown keys [hostpath]
            """)
    void aMistakeIsNamedAndLeavesZuulAsItRuns(String mistake, String message) {
        String conf = scene.reconcile().zuulConf();
        var scheduler = scene.set("zuul-scheduler");

        scene.spec(mistake).reconcile();

        assertThat(scene.problems()).anyMatch(problem -> problem.contains(message));
        assertThat(scene.zuulConf()).isEqualTo(conf);
        assertThat(scene.set("zuul-scheduler")).isSameAs(scheduler);
    }

    @Test
    void someoneElsesObjectIsNotReplaced() {
        scene.yaml("{apiVersion: v1, kind: Service, metadata: {name: zookeeper, labels: {chart: other}}}")
                .reconcile();

        assertThat(scene.problems()).containsExactly("NameTaken: Service zookeeper exists and is no part of this Zuul");
        assertThat(scene.get(StatefulSet.class, "zookeeper")).isEmpty();
    }

    @Test
    void theRegistryKeepsItsTokenSecretAndItsOwnersSettings() {
        scene.spec("registry: {count: 2, config: {secretName: registry}}")
                .secret("registry", "registry.yaml", "registry: {port: 1, users: [{name: a, pass: 0x10}]}");
        String before = scene.reconcile().text("zuul-registry-generated-config", "registry.yaml");

        assertThat(before).contains("pass: 0x10", "port: 9000", "public-url: https://zuul-registry", "root: /storage");
        assertThat(scene.restartsAfter(() -> scene.secret(
                        "registry", "registry.yaml", "registry: {port: 1, users: [{name: b, pass: 0x10}]}")))
                .containsExactly("zuul-registry");
        assertThat(scene.text("zuul-registry-generated-config", "registry.yaml"))
                .isEqualTo(before.replace("name: a", "name: b"));
        assertThat(scene.spec("registry: {count: 0}").reconcile().templates()).doesNotContainKey("zuul-registry");
    }
}
