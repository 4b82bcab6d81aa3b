package dev.podpool.request.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.formats.PlainText;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the token files say. Tokens are kept by digest, so the time that a wrong guess takes says nothing about them.
 *
 * @param owners by digest, from the lines that are in order
 * @param faults one for each other line. None quotes its line, which may hold a token
 */
record TokenList(Map<String, Owner> owners, List<String> faults) {
    private static final int MAX_NAME = 253;
    private static final Pattern TOKEN = Pattern.compile("[\\x21-\\x7e]{16,}");
    private static final Pattern LINE =
            Pattern.compile("(\\S+) +(?:admin|tenant +([^= ][^=]*?))(?: +name *= *(\\S.*))?", Pattern.CASE_INSENSITIVE);
    private static final Pattern COMMENT = Pattern.compile("(^| )#.*");
    private static final Pattern QUOTED = Pattern.compile("[\"'\u201c\u2018](.*)[\"'\u201d\u2019]");

    /** @param tenant null for an admin */
    record Owner(String name, @Nullable String tenant) {}

    /** Reads lines of {@code TOKEN admin} and {@code TOKEN tenant NAME}, each of which may end in {@code name=NAME}. */
    static TokenList parse(String adminToken, String file, String text) {
        Map<String, Owner> owners = new HashMap<>(Map.of(digest(adminToken), new Owner("admin", null)));
        Set<String> disputed = new HashSet<>();
        List<String> faults = new ArrayList<>();
        List<String> lines = text.lines().toList();
        for (int index = 0; index < lines.size(); index++) {
            String line = COMMENT.matcher(lines.get(index).replaceAll("\\h", " "))
                    .replaceFirst("")
                    .strip();
            if (line.isEmpty()) {
                continue;
            }
            try {
                Matcher parts = LINE.matcher(line);
                require(parts.matches(), "expected 'TOKEN admin' or 'TOKEN tenant NAME', and then at most 'name=NAME'");
                String token = unquoted(parts.group(1));
                check(token);
                Owner owner = owner(parts);
                if (!owners.computeIfAbsent(digest(token), unused -> owner).equals(owner)) {
                    disputed.add(digest(token));
                    throw new IllegalArgumentException("this token already belongs to someone else");
                }
            } catch (IllegalArgumentException e) {
                faults.add(file + ":" + (index + 1) + ": " + e.getMessage());
            }
        }
        disputed.remove(digest(adminToken));
        owners.keySet().removeAll(disputed);
        return new TokenList(Map.copyOf(owners), List.copyOf(faults));
    }

    static void check(String token) {
        require(TOKEN.matcher(token).matches(), "a token needs at least 16 ASCII characters and no blanks");
    }

    private static Owner owner(Matcher parts) {
        String tenant = parts.group(2) == null ? null : name(parts.group(2));
        require(!"*".equals(tenant), "a token is for one tenant, and * is none");
        return new Owner(
                parts.group(3) == null ? Objects.requireNonNullElse(tenant, "admin") : name(parts.group(3)), tenant);
    }

    private static String name(String typed) {
        String name = unquoted(typed);
        require(!name.isBlank() && name.length() <= MAX_NAME, "a name must have 1 to " + MAX_NAME + " characters");
        require(
                PlainText.of(name).equals(name) && !name.matches(".*\\p{Cf}.*"),
                "a name has an invisible character in it");
        return name;
    }

    private static String unquoted(String text) {
        Matcher quoted = QUOTED.matcher(text);
        return quoted.matches() ? quoted.group(1) : text;
    }

    private static void require(boolean condition, String fault) {
        if (!condition) {
            throw new IllegalArgumentException(fault);
        }
    }

    static String digest(String token) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
