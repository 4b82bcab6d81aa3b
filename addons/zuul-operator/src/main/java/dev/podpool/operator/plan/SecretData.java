package dev.podpool.operator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The contents of a secret. */
public final class SecretData {
    public static final SecretData EMPTY = new SecretData(Map.of());

    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Map<String, String> encoded;

    private SecretData(Map<String, String> encoded) {
        this.encoded = new TreeMap<>(encoded);
    }

    public static SecretData of(Secret secret) {
        return secret.getData() == null ? EMPTY : new SecretData(secret.getData());
    }

    public static String newPassword(int length) {
        var password = new StringBuilder();
        RANDOM.ints(length, 0, ALPHABET.length()).forEach(index -> password.append(ALPHABET.charAt(index)));
        return password.toString();
    }

    public SecretData with(String key, String text) {
        var changed = new SecretData(encoded);
        changed.encoded.put(key, Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
        return changed;
    }

    public Set<String> keys() {
        return encoded.keySet();
    }

    /** Empty if the key is absent or blank. */
    public Optional<String> text(String key) {
        return Optional.ofNullable(encoded.get(key))
                .map(value -> new String(Base64.getDecoder().decode(value), UTF_8))
                .filter(text -> !text.isBlank());
    }

    /** Whether {@link #text} could decode all of it. */
    public static boolean isUtf8(String text) {
        return !text.contains("\uFFFD");
    }

    public String digest() {
        return ZuulObjects.digest(encoded);
    }

    public Secret toSecret(String name) {
        return new SecretBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withType("Opaque")
                .withData(encoded)
                .build();
    }
}
