package dev.podpool.server.model;

import picocli.CommandLine.Command;

@Command(
        name = "kubelet",
        description = "Render or apply a node's kubelet settings from a reclass model.",
        subcommands = {KubeletRenderCommand.class, KubeletApplyCommand.class})
public final class KubeletCommand {}
