package dev.podpool.operator.plan;

import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What one part of the installation works with: it reads the spec and the cluster here, and says what it wants. */
public final class PartPlan {
    final List<PlanStep> steps = new ArrayList<>();
    final ConditionType aspect;

    private final PlanDraft draft;
    private boolean blocked;

    PartPlan(PlanDraft draft, ConditionType aspect) {
        this.draft = draft;
        this.aspect = aspect;
    }

    public ZuulSpec spec() {
        return draft.spec;
    }

    public ObservedNamespace observed() {
        return draft.observed;
    }

    public String instance() {
        return draft.zuul.getMetadata().getName();
    }

    public String namespace() {
        return draft.zuul.getMetadata().getNamespace();
    }

    /** The existing operator's labels. They are selectors too, which cannot change. */
    public Map<String, String> labels(String application, String component) {
        return Map.of(
                "app.kubernetes.io/name",
                application,
                "app.kubernetes.io/instance",
                instance(),
                "app.kubernetes.io/part-of",
                "zuul",
                "app.kubernetes.io/component",
                component);
    }

    /** A secret as it will be after the parts before this one, or no data if there is none. */
    public SecretData secret(String name) {
        return planned(name)
                .or(() -> observed().get(Secret.class, name))
                .map(SecretData::of)
                .orElse(SecretData.EMPTY);
    }

    /** Whether an earlier part writes this secret. */
    public Optional<Secret> planned(String name) {
        return draft.steps.stream()
                .filter(PlanStep.Write.class::isInstance)
                .map(PlanStep::object)
                .filter(object -> object instanceof Secret
                        && object.getMetadata().getName().equals(name))
                .map(Secret.class::cast)
                .findAny();
    }

    /** A secret that the owner provides. A lack blocks this part without ending it, so that all lacks get named. */
    public SecretData require(String field, String name, String... keys) {
        String holding = keys.length == 0 ? "" : " with " + String.join(", ", keys);
        if (name.isEmpty()) {
            block("MissingField", "Set spec.%s to the name of a secret%s".formatted(field, holding));
            return SecretData.EMPTY;
        }
        if (Ownership.isOverwritten(name)) {
            block("NameTaken", "spec.%s names secret %s, which the operator writes itself".formatted(field, name));
            return SecretData.EMPTY;
        }
        if (observed().get(Secret.class, name).isEmpty()) {
            block("MissingSecret", "Secret %s%s does not exist (spec.%s)".formatted(name, holding, field));
            return SecretData.EMPTY;
        }
        SecretData data = secret(name);
        for (String key : keys) {
            if (data.text(key).isEmpty()) {
                block("MissingKey", "Secret %s has no %s (spec.%s)".formatted(name, key, field));
            }
        }
        return data;
    }

    /** The object shall exist as given, and go with the Zuul. */
    public void want(HasMetadata object) {
        Ownership.own(object, draft.zuul);
        keep(object);
    }

    /** The object shall exist as given, and outlive the Zuul. */
    public void keep(HasMetadata object) {
        object.getMetadata().setNamespace(namespace());
        Optional<? extends HasMetadata> existing =
                observed().get(object.getClass(), object.getMetadata().getName());
        if (existing.isPresent() && !Ownership.mayAdopt(existing.get(), object)) {
            block("NameTaken", ZuulObjects.of(object) + " exists and is no part of this Zuul");
            return;
        }
        Ownership.takeOver(object, existing);
        existing.ifPresent(running -> PodTroubles.examine(this, running));
        if (!(object instanceof StatefulSet set) || ClaimUpdates.admit(this, set)) {
            steps.add(new PlanStep.Write(aspect, object, existing));
        }
    }

    public void remove(HasMetadata object, String why) {
        remove(object, DeletionPropagation.BACKGROUND, why);
    }

    void remove(HasMetadata object, DeletionPropagation propagation, String why) {
        if (!object.isMarkedForDeletion()) {
            steps.add(new PlanStep.Delete(aspect, object, propagation, why));
        }
    }

    /** Removes the objects of this name that this operator made. */
    public void retire(String name, List<Class<? extends HasMetadata>> types, String why) {
        for (var type : types) {
            observed().get(type, name).filter(Ownership::isManaged).ifPresent(object -> remove(object, why));
        }
    }

    public void report(Obstacle finding) {
        draft.findings.add(finding);
    }

    public void waitFor(String message) {
        report(Obstacle.progressing(aspect, message));
    }

    /** Reports what needs a person, and lets the part go on. */
    public void complain(String reason, String message) {
        report(new Obstacle(aspect, reason, message));
    }

    public void block(String reason, String message) {
        blocked = true;
        complain(reason, message);
    }

    public boolean isBlocked() {
        return blocked;
    }
}
