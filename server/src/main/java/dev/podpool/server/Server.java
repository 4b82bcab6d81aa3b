package dev.podpool.server;

import dev.podpool.cli.Podpool;
import dev.podpool.cli.main.Client;
import dev.podpool.runtime.Daemon;
import dev.podpool.server.config.ConfigApplyCommand;
import dev.podpool.server.config.ConfigValidateCommand;
import dev.podpool.server.config.DoctorCommand;
import dev.podpool.server.demo.DemoCommand;
import dev.podpool.server.install.InitCommand;
import dev.podpool.server.install.UninstallCommand;
import dev.podpool.server.model.KubeletCommand;
import dev.podpool.server.model.ModelCommand;
import dev.podpool.server.standalone.PrepareCommand;
import dev.podpool.server.standalone.ServiceCommand;
import dev.podpool.server.standalone.StandaloneCommand;
import java.util.LinkedHashMap;
import java.util.Map;

/** The whole podpool command: the client's subcommands, and those that need the services' code. */
public final class Server {
    private Server() {}

    /** In the order that the help lists them. */
    public static Map<String, Class<?>> commands() {
        Map<String, Class<?>> all = new LinkedHashMap<>();
        all.put("init", InitCommand.class);
        all.put("standalone", StandaloneCommand.class);
        all.put("request-service", ServiceCommand.RequestServiceCommand.class);
        all.put("launcher-service", ServiceCommand.LauncherCommand.class);
        all.put("reconciler-service", ServiceCommand.ReconcilerCommand.class);
        all.put("operator-service", ServiceCommand.OperatorCommand.class);
        all.put("demo", DemoCommand.class);
        all.put("prepare", PrepareCommand.class);
        all.putAll(Client.commands());
        all.put("config-validate", ConfigValidateCommand.class);
        all.put("config-apply", ConfigApplyCommand.class);
        all.put("doctor", DoctorCommand.class);
        all.put("uninstall", UninstallCommand.class);
        all.put("model", ModelCommand.class);
        all.put("kubelet", KubeletCommand.class);

        return all;
    }

    public static void main(String[] args) {
        Daemon.configureLogging();
        Podpool.runAndExit(commands(), args);
    }
}
