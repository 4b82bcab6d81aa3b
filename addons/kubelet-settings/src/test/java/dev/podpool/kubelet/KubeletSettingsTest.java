package dev.podpool.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.kubelet.reclass.ModelFolder;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeletSettingsTest {
    private static final String HEADER = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";

    private final ModelFolder model;

    KubeletSettingsTest(@TempDir Path folder) {
        model = new ModelFolder(folder);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            pool: {enabled: true}                                                           | pool   | true
            pool: {kubelet: {fail_on_swap: False}}                                          | pool   | false
            pool: {kubelet: {fail_on_swap: 'False'}}                                        | pool   | false
            pool: {kubelet: {fail_on_swap: True, daemon_opts: {fail-swap-on: no}}}          | pool   | false
            master: {kubelet: {fail_on_swap: False}}, pool: {kubelet: {fail_on_swap: True}} | master | false
            master: {enabled: false}, pool: {kubelet: {fail_on_swap: False}}                | pool   | false
            """)
    void theRoleDecidesWhichKeysCount(String kubernetes, String role, boolean failSwapOn) {
        KubeletSettings settings = settings(kubernetes);

        assertThat(settings.role()).isEqualTo(role);
        assertThat(settings.failSwapOn()).isEqualTo(failSwapOn);
    }

    @Test
    void aHostWithNeitherRoleHasNoSettings() {
        assertThat(KubeletSettings.of(model.layered("kubernetes: {common: {}}")))
                .isEmpty();
    }

    @Test
    void everyKeyReachesTheDropInAndTheFlags() {
        KubeletSettings settings = settings("""
                pool: {kubelet: {address: 10.0.0.5, allow_privileged: True, frequency: 5s, config: /manifests, daemon_opts: {
                  max_pods: 50, anonymous-auth: False, eviction-hard: 'memory.available<1Gi', node-labels: "a=it's"}}}""");

        assertThat(KubeletFormats.yaml(KubeletFormats.dropIn(settings))).isEqualTo(HEADER + """
                address: 10.0.0.5
                authentication:
                  anonymous:
                    enabled: false
                evictionHard:
                  memory.available: 1Gi
                failSwapOn: true
                fileCheckFrequency: 5s
                maxPods: 50
                staticPodPath: /manifests
                """);
        assertThat(settings.dropInNotes())
                .singleElement()
                .asString()
                .startsWith("--node-labels of daemon_opts is left out");
        assertThat(KubeletFormats.commandLine(settings))
                .isEqualTo(
                        "--fail-swap-on=true --address=10.0.0.5 --file-check-frequency=5s --pod-manifest-path=/manifests"
                                + " --max-pods=50 --anonymous-auth=false '--eviction-hard=memory.available<1Gi' '--node-labels=a=it'\\''s'");
    }

    @Test
    void aMachineConfigCarriesTheDropInWithoutOneHostsAddress() {
        String yaml = KubeletFormats.yaml(
                KubeletFormats.machineConfig(settings("pool: {kubelet: {address: 10.0.0.5, fail_on_swap: False}}")));

        assertThat(yaml)
                .contains(
                        "machineconfiguration.openshift.io/role: worker",
                        "path: /etc/openshift/kubelet.conf.d/90-podpool.conf",
                        "base64,"
                                + Base64.getEncoder().encodeToString((HEADER + "failSwapOn: false\n").getBytes(UTF_8)));
    }

    @Test
    void whatHasNoEffectIsNoted() {
        KubeletSettings settings = settings("""
                master: {kubelet: {fail_on_swp: False, allow_privileged: False, address: <<node_control_ip>>}},
                pool: {kubelet: {fail_on_swap: False}}""");

        assertThat(KubeletFormats.flags(settings)).containsExactly("--fail-swap-on=true");
        assertThat(String.join("\n", settings.notes()))
                .contains(
                        "needs the fact node_control_ip",
                        "fail_on_swp is not a kubelet setting",
                        "allow_privileged has no effect",
                        "kubernetes:pool:kubelet:fail_on_swap is ignored");
    }

    @Test
    void aBadValueIsBlamedOnTheLineThatSetIt() {
        var node = model.layered(
                "kubernetes: {pool: {kubelet: {fail_on_swap: '${_param:swap}'}}}", "_param: {swap: Flase}");

        assertThatThrownBy(() -> KubeletSettings.of(node))
                .hasMessage("classes/c1.yml:1: _param:swap: expected true or false");
    }

    @Test
    void valuesAreComparedByMeaning() {
        assertThat(FlagType.DURATION.satisfies("90s", "1m30s")).isTrue();
        assertThat(FlagType.DURATION.satisfies("5s", "20s")).isFalse();
        assertThat(FlagType.INTEGER.satisfies(0L, null)).isTrue();
        assertThat(FlagType.BOOLEAN.satisfies(true, null)).isFalse();
    }

    private KubeletSettings settings(String kubernetes) {
        return KubeletSettings.of(model.layered("kubernetes: {" + kubernetes + "}"))
                .orElseThrow();
    }
}
