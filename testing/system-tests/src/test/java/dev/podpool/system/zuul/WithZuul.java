package dev.podpool.system.zuul;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** Gives the tests of a class one site, and checks that each leaves nothing behind. */
abstract class WithZuul {
    static ZuulSite site;
    static Zuul zuul;
    static Kazoo session;

    @BeforeAll
    static void start() {
        site = new ZuulSite(Map.of());
        zuul = site.zuul;
        session = site.session;
    }

    @AfterEach
    void leavesNothingBehind() {
        site.awaitEmpty();
    }

    @AfterAll
    static void stop() throws IOException {
        site.close();
    }
}
