package dev.podpool.cli.main;

import dev.podpool.cli.Completion;
import dev.podpool.cli.Podpool;
import dev.podpool.cli.client.DrainCommand;
import dev.podpool.cli.client.InfoCommand;
import dev.podpool.cli.client.KubeconfigCommand;
import dev.podpool.cli.client.ListCommands;
import dev.podpool.cli.client.NodeCommands;
import dev.podpool.cli.client.ReportCommands;
import dev.podpool.cli.client.RequestCommands;
import dev.podpool.cli.client.UsageCommand;
import dev.podpool.cli.gitlab.GitLabCommand;
import dev.podpool.cli.jobs.CopyCommand;
import dev.podpool.cli.jobs.ExecCommand;
import dev.podpool.cli.jobs.RunCommand;
import dev.podpool.cli.jobs.ShellCommand;
import java.util.LinkedHashMap;
import java.util.Map;

/** The podpool command with only those subcommands that call the HTTP API. The start script names them too. */
public final class Client {
    private Client() {}

    /** In the order that the help lists them. */
    public static Map<String, Class<?>> commands() {
        Map<String, Class<?>> all = new LinkedHashMap<>();
        all.put("run", RunCommand.class);
        all.put("request", RequestCommands.Request.class);
        all.put("release", RequestCommands.Release.class);
        all.put("renew", RequestCommands.Renew.class);
        all.put("revise", RequestCommands.Revise.class);
        all.put("explain", RequestCommands.Explain.class);
        all.put("requests", ListCommands.Requests.class);
        all.put("nodes", ListCommands.Nodes.class);
        all.put("request-list", RequestCommands.Listing.class);
        all.put("list", NodeCommands.Listing.class);
        all.put("info", InfoCommand.class);
        all.put("hold", NodeCommands.Hold.class);
        all.put("delete", NodeCommands.Delete.class);
        all.put("exec", ExecCommand.class);
        all.put("shell", ShellCommand.class);
        all.put("cp", CopyCommand.class);
        all.put("kubeconfig", KubeconfigCommand.class);
        all.put("gitlab", GitLabCommand.class);
        all.put("pools", ReportCommands.Pools.class);
        all.put("drain", DrainCommand.class);
        all.put("events", ReportCommands.Events.class);
        all.put("usage", UsageCommand.class);

        all.put("completion", Completion.class);
        return all;
    }

    public static void main(String[] args) {
        Podpool.runAndExit(commands(), args);
    }
}
