package dev.podpool.allocator.lifecycle;

import dev.podpool.events.LineAsked;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestState;
import java.util.Objects;

/**
 * Answers why and where requests wait. A fresh reason goes to the asker alone, because keeping everyone's up to date
 * would cost a status per waiter per release.
 */
public final class LineQuestions {
    /** Places that one tenant may have counted at once, and each second. Counting 100,000 takes some 10 ms. */
    private final TenantAllowance counting = new TenantAllowance(300_000, 100_000);

    private final RequestLife life;
    private final RequesterOrders requesters;

    public LineQuestions(RequestLife life, RequesterOrders requesters) {
        this.life = life;
        this.requesters = requesters;
    }

    /** A tenant that has asked too much still gets the reason, but no place. */
    public Reply explain(String id) {
        return requesters.ifUnfinished(id, Replies::done, open -> {
            if (open.state() != RequestState.WAITING) {
                return Replies.done(open.status());
            }
            Reply reply = Replies.done(life.explained(open));
            String tenant = open.status().getTenant();
            if (open.asked().getHeldBack() == null && !counting.isUsedUp(tenant)) {
                reply.setPlaceInLine(life.queue().placeInLine(id, steps -> counting.spend(tenant, steps)));
            }
            return reply;
        });
    }

    public Reply line(LineAsked question) {
        Reply reply = Replies.done();
        String asker = Objects.requireNonNullElse(question.getTenant(), "");
        if (!counting.isUsedUp(asker)) {
            reply.setLine(life.queue().line(question, steps -> counting.spend(asker, steps)));
        }
        return reply;
    }

    public void tick() {
        counting.tick();
    }
}
