package dev.podpool.request.access;

import io.micronaut.http.HttpRequest;
import io.micronaut.security.authentication.Authentication;
import io.micronaut.security.token.validator.TokenValidator;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/** The tokens from files that are in force. */
public final class StaticTokens implements TokenValidator<HttpRequest<?>> {
    private final Supplier<TokenList> files;
    private volatile TokenList inForce;
    private volatile List<String> faults;
    private TokenList lastRead;

    /** A start has no earlier list to keep, so it takes the lines that are in order. */
    StaticTokens(Supplier<TokenList> files) {
        this.files = files;
        lastRead = files.get();
        inForce = lastRead;
        faults = withEffect(lastRead.faults(), "that token is not accepted");
    }

    /** Takes a change once it has read the same twice, since an editor may be halfway through saving. */
    synchronized void reload() {
        TokenList read;
        try {
            read = files.get();
        } catch (IllegalArgumentException | UncheckedIOException e) {
            read = new TokenList(inForce.owners(), List.of(String.valueOf(e.getMessage())));
        }
        if (read.equals(lastRead)) {
            if (read.faults().isEmpty()) {
                inForce = read;
            }
            faults = withEffect(
                    read.faults(),
                    read.equals(inForce) ? "that token is not accepted" : "the tokens from before stay in force");
        }
        lastRead = read;
    }

    private static List<String> withEffect(List<String> faults, String effect) {
        return faults.stream().map(fault -> fault + "; " + effect).toList();
    }

    List<String> faults() {
        return faults;
    }

    Set<String> tenants() {
        return inForce.owners().values().stream()
                .map(TokenList.Owner::tenant)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }

    Optional<Caller> owner(String token) {
        String digest = TokenList.digest(token);
        return Optional.ofNullable(inForce.owners().get(digest))
                .map(owner -> new Caller(owner.name(), owner.tenant(), null, () -> {
                    TokenList.Owner now = inForce.owners().get(digest);
                    return now != null && Objects.equals(now.tenant(), owner.tenant());
                }));
    }

    @Override
    public Publisher<Authentication> validateToken(String token, @Nullable HttpRequest<?> request) {
        return Mono.justOrEmpty(owner(token));
    }

    /** Ahead of the JWT validator. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
