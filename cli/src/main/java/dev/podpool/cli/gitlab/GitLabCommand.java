package dev.podpool.cli.gitlab;

import picocli.CommandLine.Command;

@Command(
        description = "Run GitLab jobs in nodes, as the driver of gitlab-runner's custom executor.",
        subcommands = {ConfigStage.class, PrepareStage.class, RunStage.class, CleanupStage.class})
public final class GitLabCommand {}
