package dev.podpool.kubelet.reclass;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReclassModelTest {
    private final ModelFolder model;

    ReclassModelTest(@TempDir Path folder) {
        model = new ModelFolder(folder);
    }

    @Test
    void aClassMergesOnceAtItsFirstMention() {
        model.with("classes/base/init.yml", "{applications: [a, b], parameters: {order: [base]}}")
                .with("classes/x.yaml", "{classes: [base], applications: [~a], parameters: {order: [x]}}")
                .with("classes/y.yml", "{classes: [base], parameters: {order: [y]}}")
                .with(
                        "nodes/any/n.example.yml",
                        "{classes: [x, y, base], parameters: {order: ['${_reclass_:name:short}']}}");

        ModelNode node = model.node("n");

        assertThat(node.parameters().get("order")).hasToString("[base, x, y, n]");
        assertThat(node.classes()).containsExactly("base", "x", "y");
        assertThat(node.applications()).containsExactly("b");
    }

    @Test
    void classNamesMayBeRelativeOrHoldReferencesOrDots() {
        model.with("classes/env.yml", "parameters: {stage: prod}")
                .with("classes/app/prod.yml", "classes: [.v1.2, ..top]")
                .with("classes/app/v1.2.yml", "# Only a comment")
                .with("classes/top.yml", "")
                .with("nodes/n.yml", "classes: [env, 'app.${stage}']");

        assertThat(model.node("n").classes()).containsExactly("env", "app.v1.2", "top", "app.prod");
    }

    @Test
    void aMissingClassIsAnErrorUnlessTheModelAllowsIt() {
        model.with("nodes/n.yml", "classes:\n- service.a\n- system.b");
        assertThatThrownBy(() -> model.node("n")).hasMessage("nodes/n.yml:2: classes:0: there is no class service.a");

        model.with("reclass-config.yml", "{ignore_class_notfound: true, ignore_class_notfound_regexp: ['service\\.']}");
        assertThatThrownBy(() -> model.node("n")).hasMessageEndingWith("there is no class system.b");
    }

    @Test
    void cyclesDoubleDefinitionsAndUnsupportedOptionsAreNamed() {
        model.with("classes/a.yml", "classes: [b]")
                .with("classes/b.yml", "classes: [a]")
                .with("nodes/n.yml", "classes: [a]");
        assertThatThrownBy(() -> model.node("n")).hasMessageEndingWith("classes include each other: a > b > a");

        model.with("classes/a/init.yml", "");
        assertThatThrownBy(() -> model.node("n")).hasMessage("classes/a.yml and classes/a/init.yml both define a");

        model.with("reclass-config.yml", "class_mappings: ['* a']");
        assertThatThrownBy(() -> model.node("n")).hasMessageContaining("class_mappings: podpool does not support");
    }

    @Test
    void aSaltMasterDeclaresNodes() {
        cluster("east");

        assertThat(model.model().nodeNames())
                .containsExactly("cfg01.east.test", "cmp009.east.test", "cmp010.east.test", "ctl01.east.test");
        assertThat(model.node("ctl01").parameters().get("_param:priority")).isEqualTo(BigInteger.valueOf(103));
        NodeParameters second = model.node("cmp010.east.test").parameters();
        assertThat(second.get("address")).isEqualTo("10.0.1.0");
        assertThat(second.get("linux:system"))
                .isEqualTo(Map.of("name", "cmp010", "domain", "east.test", "cluster", "default", "environment", "prd"));
    }

    @Test
    void classMappingGivesARegisteringHostItsClasses() {
        cluster("east");

        ModelNode node = model.model().node("cmp777", Map.of("node_control_ip", "10.9.9.9"));

        assertThat(node.name()).isEqualTo("cmp777.east.test");
        assertThat(node.parameters().get("address")).isEqualTo("10.9.9.9");
        assertThatThrownBy(() -> model.node("web01"))
                .hasMessageContaining("no node web01")
                .hasMessageContaining("ctl01.east.test");
    }

    @Test
    void aNodeFileWinsAndAMastersFileLimitsTheModelToItsCluster() {
        cluster("east");
        cluster("west");
        model.with("nodes/salt.yml", "classes: [cluster.west.infra.config]")
                .with("nodes/ctl01.west.test.yml", "parameters: {own: true}");

        assertThat(model.node("ctl01").parameters().get("own")).isEqualTo(true);
        assertThat(model.node("cmp009").name()).isEqualTo("cmp009.west.test");
    }

    @Test
    void aHostNameIsNeverGuessedAmongClusters() {
        cluster("east");
        cluster("west");
        assertThatThrownBy(() -> model.node("ctl01")).hasMessageContaining("could be in any of east, west");
        assertThat(new ReclassModel(model.folder(), Optional.of("west"))
                        .node("ctl01", Map.of())
                        .name())
                .isEqualTo("ctl01.west.test");

        model.with("classes/cluster/west/infra/config.yml", "classes: [gone]");
        assertThatThrownBy(() -> model.node("ctl01")).hasMessageContaining("there is no class gone");
        assertThat(model.node("ctl01.east.test").classes()).containsExactly("cluster.east.node");
    }

    private void cluster(String name) {
        model.with("classes/cluster/" + name + "/node.yml", "parameters: {address: '${_param:address}'}");
        model.with("classes/cluster/" + name + "/infra/config.yml", """
                parameters:
                  _param: {cluster_name: %s, cluster_domain: '${_param:cluster_name}.test'}
                  reclass:
                    storage:
                      node:
                        control: &node
                          name: ctl01
                          domain: ${_param:cluster_domain}
                          classes: ['cluster.${_param:cluster_name}.node']
                          params: {address: 10.0.0.1, priority: '103'}
                        rack:
                          <<: *node
                          name: cmp<<count>>
                          repeat:
                            count: 2
                            start: 9
                            digits: 3
                            ip_ranges: {control: 10.0.0.255-10.0.1.9}
                            params: {address: {value: <<control>>}}
                      class_mapping:
                        common:
                          expression: all
                          node_param: {address: {value_template: <<node_control_ip>>}}
                        compute:
                          expression: <<node_hostname>>__startswith__cmp
                          node_class: {value_template: [cluster.<<node_cluster>>.node]}
                """.formatted(name));
    }
}
