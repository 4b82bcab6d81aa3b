package dev.podpool.operator.resource;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;

@JsonIgnoreProperties(ignoreUnknown = true)
public record ZuulStatus(
        @JsonPropertyDescription("The generation of the spec that the conditions speak of.")
        long observedGeneration,

        @JsonPropertyDescription("Ready, and one condition for each part.") @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<Condition> conditions) {}
