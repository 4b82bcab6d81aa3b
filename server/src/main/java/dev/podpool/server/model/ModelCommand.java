package dev.podpool.server.model;

import picocli.CommandLine.Command;

@Command(name = "model", description = "Inspect a reclass model.", subcommands = ModelShowCommand.class)
public final class ModelCommand {}
