package dev.podpool.request.limits;

import dev.podpool.request.access.Caller;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Keeps what each tenant has used of this replica, and throws a {@link LimitExceededException} past a limit. Admins have
 * no rates, only slots.
 */
public final class TenantLimits {
    private static final int ACCOUNTS_KEPT = 1_000;

    private static final class TenantAccount {
        final Map<TenantRate, Allowance> allowances = new EnumMap<>(TenantRate.class);
        final Map<TurnKind, TurnQueue> turns = new EnumMap<>(TurnKind.class);
        final Map<CallSlot, Integer> slots = new EnumMap<>(CallSlot.class);

        boolean isAsNew() {
            return slots.values().stream().allMatch(taken -> taken == 0)
                    && allowances.values().stream().allMatch(Allowance::isFull);
        }
    }

    private final double factor;
    private final LongSupplier nanoTime;
    private final Map<String, TenantAccount> accounts = new HashMap<>();
    private final Map<CallSlot, Integer> slots = new EnumMap<>(CallSlot.class);

    /** @param factor multiplies every rate and burst */
    public TenantLimits(double factor, LongSupplier nanoTime) {
        this.factor = factor;
        this.nanoTime = nanoTime;
    }

    /** Takes an amount, or refuses. With 0 it only checks that the caller is not in debt. */
    public synchronized void take(Caller caller, TenantRate rate, double amount) {
        Duration wait = caller.admin() ? Duration.ZERO : allowance(caller, rate).until(amount);
        if (!wait.isZero()) {
            throw new LimitExceededException("tenant " + caller.tenant() + " " + rate.describe(factor), wait);
        }
        chargeAfterwards(caller, rate, amount);
    }

    /** For work whose cost is known only when it is done. It may leave a debt. */
    public synchronized void chargeAfterwards(Caller caller, TenantRate rate, double amount) {
        if (!caller.admin()) {
            allowance(caller, rate).spend(amount);
        }
    }

    /** How long it is until the caller is out of debt. */
    public synchronized Duration debt(Caller caller, TenantRate rate) {
        return allowance(caller, rate).until(0);
    }

    /** Runs a task when it is its turn. One that had to wait starts on the executor. */
    public <T> CompletableFuture<T> inTurn(
            Caller caller, TurnKind kind, Supplier<CompletableFuture<T>> task, Executor executor) {
        return caller.admin() && !kind.alsoForAdmins
                ? task.get()
                : turns(caller, kind).run(task, executor);
    }

    /** Occupies a slot until the task's result is there. */
    public <T> CompletableFuture<T> occupying(Caller caller, CallSlot kind, Supplier<CompletableFuture<T>> task) {
        Runnable leave = occupy(caller, kind, 1);
        return CompletableFuture.completedFuture(kind)
                .thenCompose(unused -> task.get())
                .whenComplete((value, failure) -> leave.run());
    }

    /** Returns what gives the slots back. That may be run more than once. */
    public synchronized Runnable occupy(Caller caller, CallSlot kind, int wanted) {
        int count = Math.min(wanted, kind.perTenant);
        TenantAccount account = account(caller);
        int own = account.slots.getOrDefault(kind, 0);
        int all = slots.getOrDefault(kind, 0);
        if (caller.admin() ? all + count > kind.all : own + count > kind.perTenant || all + count > kind.allTenants) {
            throw new LimitExceededException(
                    "too many %s (%d of yours, %d in all)".formatted(kind.what, own, all), Duration.ofSeconds(1));
        }
        count(account, kind, count);
        var returned = new AtomicBoolean();
        return () -> count(account, kind, returned.getAndSet(true) ? 0 : -count);
    }

    private synchronized void count(TenantAccount account, CallSlot kind, int more) {
        account.slots.merge(kind, more, Integer::sum);
        slots.merge(kind, more, Integer::sum);
    }

    private synchronized TurnQueue turns(Caller caller, TurnKind kind) {
        return account(caller).turns.computeIfAbsent(kind, unused -> new TurnQueue(kind.atOnce));
    }

    private Allowance allowance(Caller caller, TenantRate rate) {
        return account(caller)
                .allowances
                .computeIfAbsent(rate, unused -> new Allowance(rate.burst * factor, rate.perSecond * factor, nanoTime));
    }

    private TenantAccount account(Caller caller) {
        String name = Objects.requireNonNullElse(caller.tenant(), "");
        if (accounts.size() >= ACCOUNTS_KEPT && !accounts.containsKey(name)) {
            accounts.values().removeIf(TenantAccount::isAsNew);
        }
        return accounts.computeIfAbsent(name, unused -> new TenantAccount());
    }
}
