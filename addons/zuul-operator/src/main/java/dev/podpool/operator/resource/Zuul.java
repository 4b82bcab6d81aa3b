package dev.podpool.operator.resource;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaSwap;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/**
 * A Zuul installation. The spec stays a tree until {@link ZuulSpec#read}: an informer stops at a resource that it
 * cannot parse, and one stored under an older, looser schema must not stop it for all the others.
 */
@Group("operator.zuul-ci.org")
@Version("v1alpha2")
@ShortNames("zuul")
@SchemaSwap(originalType = Zuul.class, fieldName = "spec", targetType = ZuulSpec.class)
@AdditionalPrinterColumn(name = "Ready", jsonPath = Zuul.READY + ".status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = Zuul.READY + ".reason")
@AdditionalPrinterColumn(name = "Message", jsonPath = Zuul.READY + ".message", priority = 1)
@AdditionalPrinterColumn(name = "Version", jsonPath = ".spec.zuulImageVersion")
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
public class Zuul extends CustomResource<JsonNode, ZuulStatus> implements Namespaced {
    static final String READY = ".status.conditions[?(@.type==\"Ready\")]";
}
