package dev.podpool.config;

import static dev.podpool.config.ConfigTexts.json;
import static dev.podpool.config.ConfigTexts.minimal;
import static dev.podpool.config.ConfigTexts.pod;
import static dev.podpool.config.ConfigTexts.template;
import static dev.podpool.config.ConfigTexts.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.NodeKind;
import dev.podpool.events.Template;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelsTest {
    private static final String CLAIM = "volume-claims: [{name: work, mount-path: /work, size: 1536Mi, %s}]";

    @Test
    void anImageAloneGivesAnIdlePodWithNoTokenAndNoSelector() {
        assertThat(pod(minimal())).isEqualTo(json("""
                {"restartPolicy": "Never", "automountServiceAccountToken": false, "enableServiceLinks": false,
                 "terminationGracePeriodSeconds": 1,
                 "containers": [{"name": "small", "image": "busybox", "imagePullPolicy": "IfNotPresent",
                   "lifecycle": {"preStop": {"exec": {"command": ["/bin/sh", "-c", "kill -s USR2 1"]}}},
                   "command": ["/bin/sh", "-c",
                     "trap '' HUP INT QUIT TERM; trap 'trap \\"exit 0\\" TERM' USR2; while :; do sleep 3600 & wait $!; done"]}]}"""));
        assertThat(template(minimal()))
                .returns(NodeKind.POD, Template::getKind)
                .returns("sh", Template::getShellType)
                .returns("auto", Template::getPythonPath)
                .returns(Map.of(), Template::getResources);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image-pull: Always                      | /containers/0/imagePullPolicy    | "Always"
            image-pull: never                       | /containers/0/imagePullPolicy    | "Never"
            image-pull-secrets: [{name: a}, b]      | /imagePullSecrets                | [{"name":"a"},{"name":"b"}]
            cpu: 2                                  | /containers/0/resources          | {"requests":{"cpu":"2"},"limits":{"cpu":"2"}}
            cpu: 0.5, cpu-limit: 1500m              | /containers/0/resources          | {"requests":{"cpu":"0.5"},"limits":{"cpu":"1500m"}}
            cpu: 1, cpu-limit: 0                    | /containers/0/resources          | {"requests":{"cpu":"1"}}
            memory: 512, memory-limit: 2Gi          | /containers/0/resources          | {"requests":{"memory":"512Mi"},"limits":{"memory":"2Gi"}}
            storage: 10, storage-limit: 1_000       | /containers/0/resources          | {"requests":{"ephemeral-storage":"10M"},"limits":{"ephemeral-storage":"1000M"}}
            gpu: 0.5, gpu-resource: a.io/gpu        | /containers/0/resources          | {"requests":{"a.io/gpu":"0.5"},"limits":{"a.io/gpu":"0.5"}}
            env: [{name: A, value: 3.10}]           | /containers/0/env/0/value        | "3.10"
            env: [{name: A, value: 0755}]           | /containers/0/env/0/value        | "0755"
            env: [{name: A, value: no}]             | /containers/0/env/0/value        | "no"
            env: [{name: A, value: }]               | /containers/0/env/0/value        | ""
            env: [{name: A, valueFrom: {x: {y: z}}}]| /containers/0/env/0/valueFrom    | {"x":{"y":"z"}}
            node-selector: {ssd: true, a.io/b: ""}  | /nodeSelector                    | {"ssd":"true","a.io/b":""}
            privileged: True                        | /containers/0/securityContext    | {"privileged":true}
            privileged: no                          | /containers/0/securityContext    | {"privileged":false}
            scheduler-name: other                   | /schedulerName                   | "other"
            volumes: [{name: a, secret: {defaultMode: 0440}}] | /volumes               | [{"name":"a","secret":{"defaultMode":288}}]
            volume-mounts: [{name: a, readOnly: yes}] | /containers/0/volumeMounts     | [{"name":"a","readOnly":true}]
            run-as-user: 1234, privileged: no       | /containers/0/securityContext    | {"privileged":false,"runAsUser":1234}
            service-account: deployer               | /serviceAccountName              | "deployer"
            runtime-class: gvisor                   | /runtimeClassName                | "gvisor"
            priority-class: low                     | /priorityClassName               | "low"
            tolerations: [{key: ci, value: true, effect: noschedule}] | /tolerations   | [{"key":"ci","value":"true","effect":"NoSchedule"}]
            services: [{name: db, image: pg, port: 5432}] | /containers/1/startupProbe/tcpSocket | {"port":5432}
            services: [{name: db, image: pg, port: 1, ready-command: [is, 1]}] | /containers/1/startupProbe/exec | {"command":["is","1"]}
            services: [{name: db, image: pg, args: [-p, 1]}] | /containers/1/args      | ["-p","1"]
            shell-type: cmd                         | /containers/0/command/0          | "cmd.exe"
            shell-type: powershell                  | /containers/0/command/0          | "cmd.exe"
            shell-type: fish                        | /containers/0/command/0          | "/bin/sh"
            """)
    void eachKeyReachesThePod(String keys, String pointer, String expected) {
        assertThat(pod(yaml("", "", keys)).at(pointer)).isEqualTo(json(expected));
    }

    @Test
    void metadataAndAnsibleSettingsStayBesideThePod() {
        var template = template(yaml("", "", """
                labels: {team: 7}, dynamic-labels: {job: "{request.id}"}, annotations: {a.io/b: any text},
                          python-path: /bin/py, shell-type: csh"""));

        assertThat(template)
                .returns(Map.of("team", "7"), Template::getKubernetesLabels)
                .returns(Map.of("job", "{request.id}"), Template::getDynamicLabels)
                .returns(Map.of("a.io/b", "any text"), Template::getAnnotations)
                .returns("/bin/py", Template::getPythonPath)
                .returns("csh", Template::getShellType);
    }

    @Test
    void aLimitComesFromTheLabelThenThePoolThenTheRequest() {
        String pool = "default-label-cpu: 1, default-label-cpu-limit: 4, default-label-memory: 64,"
                + " default-label-storage: 5, default-label-storage-limit: 6";

        assertThat(pod(yaml("", pool, "cpu: 2, storage-limit: 7")).at("/containers/0/resources"))
                .isEqualTo(json("""
                        {"requests": {"cpu": "2", "memory": "64Mi", "ephemeral-storage": "5M"},
                         "limits": {"cpu": "4", "memory": "64Mi", "ephemeral-storage": "7M"}}"""));
    }

    @Test
    void requestsClaimsAndExtrasAreCounted() {
        var template = template(yaml(
                "",
                "default-label-extra-resources: {licence: 1, seat: 2}",
                "cpu: 250m, cpu-limit: 2, memory: 1Gi, storage: 1G, gpu: 1, gpu-resource: a.io/gpu,"
                        + " extra-resources: {seat: 3}, " + CLAIM.formatted("")));

        assertThat(template.getResources())
                .isEqualTo(Map.of(
                        "cores",
                        0.25,
                        "ram",
                        1024.0,
                        "ephemeral-storage",
                        1000.0,
                        "a.io/gpu",
                        1.0,
                        "licence",
                        1.0,
                        "seat",
                        3.0,
                        "volumes",
                        1.0,
                        "volume-gb",
                        1.5));
        assertThat(template.getPodSpec()).doesNotContain("seat");
    }

    @Test
    void servicesCountAgainstLimitsAndTheirMistakesAreNamed() {
        String services = "services: [{name: db, image: pg, memory: 256}, {name: %s, image: redis, cpu: 0.5}]";

        assertThat(template(yaml("", "default-label-cpu: 1", services.formatted("cache")))
                        .getResources())
                .isEqualTo(Map.of("cores", 2.5, "ram", 256.0));
        assertThat(ConfigTexts.errors(yaml("", "", services.formatted("small"))))
                .singleElement()
                .asString()
                .contains("is already used");
        assertThat(ConfigTexts.errors(yaml("", "", "services: [{name: db, prot: 1}]")))
                .hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu: 1                                                             | 1000
            run-as-user: 7                                                     | 7
            run-as-user: 0                                                     | 0
            volumes: [{name: key, secret: {defaultMode: 0400}}]                 | 0
            volumes: [{name: key, secret: {defaultMode: 0400}}], run-as-user: 7 | 7
            """)
    void anyUserCanWriteToItsClaimsUnlessThatWouldChangeOtherVolumes(String keys, int group) {
        assertThat(pod(yaml("", "", keys + ", " + CLAIM.formatted("")))
                        .at("/securityContext/fsGroup")
                        .asInt())
                .isEqualTo(group);
    }

    @Test
    void aClaimIsAMountedEphemeralVolume() {
        var pod = pod(yaml("", "", CLAIM.formatted("")));

        assertThat(pod.at("/volumes")).isEqualTo(json("""
                [{"name": "work", "ephemeral": {"volumeClaimTemplate": {"spec":
                  {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1536Mi"}}}}}}]"""));
        assertThat(pod.at("/containers/0/volumeMounts"))
                .isEqualTo(json("[{\"name\":\"work\",\"mountPath\":\"/work\"}]"));
    }

    @ParameterizedTest
    @CsvSource({"a,b,c,c", "a,b,,b", "a,,,a"})
    void theNearestStorageClassWins(String provider, String pool, String claim, String expected) {
        var pod = pod(yaml(storageClass(provider), storageClass(pool), CLAIM.formatted(storageClass(claim))));

        assertThat(pod.at("/volumes/0/ephemeral/volumeClaimTemplate/spec/storageClassName")
                        .asText())
                .isEqualTo(expected);
    }

    private static String storageClass(String name) {
        return name == null ? "" : "storage-class-name: " + name;
    }

    @Test
    void aRawSpecIsKeptAsItIsWithTextWhereKubernetesWantsText() {
        String spec = "spec: {hostPID: yes, priority: 5, containers:"
                + " [{name: a, image: b, args: [sleep, 3600], env: [{name: V, value: 1.10}]}]}";

        assertThat(pod(yaml("", "default-label-cpu: 1", spec))).isEqualTo(json("""
                {"hostPID": true, "priority": 5, "containers":
                  [{"name": "a", "image": "b", "args": ["sleep", "3600"], "env": [{"name": "V", "value": "1.10"}]}]}"""));
    }

    @Test
    void aRawSpecCountsWhatKubernetesReservesForIt() {
        String spec = """
                spec: {
                          initContainers: [{restartPolicy: Always, resources: {requests: {memory: 1Gi}}},
                                           {resources: {requests: {memory: 2Gi, cpu: 100m}}}],
                          containers: [{resources: {requests: {cpu: 0.1, memory: 512Mi}, limits: {cpu: 8}}},
                                       {resources: {limits: {cpu: 200m}}}]}""";

        assertThat(template(yaml("", "default-label-cpu: 9, default-label-storage: 5", spec))
                        .getResources())
                .isEqualTo(Map.of("cores", 0.3, "ram", 3072.0, "ephemeral-storage", 5.0));
    }

    @Test
    void aRawSpecMayHaveClaims() {
        var template = template(yaml("", "", "spec: {volumes: null, containers: [{name: a}]}, " + CLAIM.formatted("")));

        assertThat(json(template.getPodSpec())
                        .at("/containers/0/volumeMounts/0/name")
                        .asText())
                .isEqualTo("work");
        assertThat(template.getResources()).isEqualTo(Map.of("volumes", 1.0, "volume-gb", 1.5));
    }

    @Test
    void theOrderOfKeysDoesNotChangeTheJson() {
        assertThat(template(yaml("", "", "spec: {b: 1, containers: [{y: 1, x: 2}], a: 2}"))
                        .getPodSpec())
                .isEqualTo(template(yaml("", "", "spec: {a: 2, b: 1, containers: [{x: 2, y: 1}]}"))
                        .getPodSpec());
    }

    @ParameterizedTest
    @CsvSource({"kubernetes,namespace,NAMESPACE", "openshift,project,PROJECT"})
    void aNamespaceLabelHasNoPodButStillCounts(String driver, String type, NodeKind kind) {
        assertThat(template(yaml(driver, "", "default-label-cpu: 2", "type: " + type)))
                .returns(kind, Template::getKind)
                .returns(null, Template::getPodSpec)
                .returns(Map.of("cores", 2.0), Template::getResources);
    }

    @Test
    void anyLabelNameGivesAValidContainerName() {
        var random = new Random(1);
        String alphabet = "aZ0-._ /É日";
        for (int round = 0; round < 5_000; round++) {
            var label = new StringBuilder();
            random.ints(1 + random.nextInt(90), 0, alphabet.length()).forEach(i -> label.append(alphabet.charAt(i)));

            assertThat(NameRules.containerFor(label.toString()))
                    .as("for %s", label)
                    .matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
        }
    }
}
