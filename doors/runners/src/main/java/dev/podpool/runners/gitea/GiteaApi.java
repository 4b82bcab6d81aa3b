package dev.podpool.runners.gitea;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiCall;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.SecretFile;
import java.util.ArrayList;
import java.util.List;

/** Gitea's REST API, with the connection's token. */
record GiteaApi(CiConnection connection, CiHttp http) {
    static final int PAGE = 50;

    /** A listing is cut here, which is more than one connection can run at once. */
    private static final int MAX_ITEMS = 10_000;

    CiAnswer call(String method, String path) {
        String token = new SecretFile(connection.secretFile()).token();
        return http.send(CiCall.of(method, connection.url() + "/api/v1" + path, "token " + token));
    }

    /** The path of the scope's jobs and runners. */
    String actions() {
        String scope = connection.scope();
        return (scope.isEmpty() ? "/admin" : (scope.contains("/") ? "/repos/" : "/orgs/") + scope) + "/actions";
    }

    List<JsonNode> jobs(String status) {
        return list("jobs", "status=" + status + "&");
    }

    List<JsonNode> runners() {
        return list("runners", "");
    }

    /** A server may be set to give smaller pages than were asked for, so only its total tells the end. */
    private List<JsonNode> list(String kind, String filter) {
        List<JsonNode> items = new ArrayList<>();
        for (int page = 1; ; page++) {
            CiAnswer answer = call("GET", actions() + "/" + kind + "?" + filter + "limit=" + PAGE + "&page=" + page);
            int total = answer.require("/total_count").asInt();
            answer.json().path(kind).forEach(items::add);
            if (answer.json().path(kind).isEmpty() || items.size() >= Math.min(total, MAX_ITEMS)) {
                return items;
            }
        }
    }
}
