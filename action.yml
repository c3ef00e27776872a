name: bpftrim
description: Gates BPF objects on budgets and real verifiers, and offers smaller or faster ones with a proof for every change.
branding:
  icon: scissors
  color: orange

inputs:
  objects:
    description: >-
      The BPF objects, as glob patterns, one a line or separated by spaces, such as build/*.bpf.o. Quote a pattern that
      holds a space. A pattern that starts with ! takes matches away. Leave it out only on workflow_run, to post the
      comment of a fork's run.
  time-budget:
    description: Seconds for the search and its proofs, over all objects. With 0 the objects are only measured.
    default: '60'
  goal:
    description: >-
      What the search lowers. size, latency for the time and the calls per run, or verifier for the work of the kernels'
      verifiers. Empty means the configuration's goal, or else size.
  allow:
    description: >-
      Opt-in rules for the search, separated by spaces, of atomic-add, merge-shared, direct-reads, inline and perfmon.
      Each adds an assumption. They replace those of the configuration.
  kernels:
    description: >-
      The kernels that must load the programs, one a line or separated by spaces, such as "5.10 6.18 6.12/arm64".
      A kernel may also be latest, an image, packages as in "a.deb + b.deb", URL#sha256=HEX or oci://REGISTRY/NAME:TAG,
      each with NAME= before it if you like. With none, nothing is loaded. Empty leaves the choice to the configuration
      and the engine.
  config:
    description: The configuration file, or none. Empty means bpftrim.yml, if there is one.
  max-instructions:
    description: >-
      Budgets for each program's size in slots, separated by spaces: 4096, growth such as "+20" or +5%, growth with a
      floor such as "+5% or +50", or a limit for some programs such as trace_*:400.
  max-verifier-work:
    description: >-
      Budgets for the instructions that each kernel's verifier walks in each program, separated by spaces: 500000, growth
      such as "+2000" or +10%, a share of the kernel's limit such as 80%, or a limit for some programs such as xdp_*:50%.
  min-coverage:
    description: >-
      The least share of each program that some verifier must walk, such as 90%, or that of some programs such as
      xdp_*:100%.
  gate:
    description: true fails the step on a broken budget or a new load failure. strict also needs a baseline, and a verifier for each budget on its figures. false only reports.
    default: 'true'
  growth-label:
    description: The label with which a pull request may exceed the budgets on growth, or none.
    default: accept-growth
  figures:
    description: >-
      Where a push keeps its figures and objects for later pull requests. repository keeps them under refs/bpftrim/, and
      cache only in the Actions cache, which GitHub evicts.
    default: repository
  base-objects:
    description: The base's objects, as a folder or as patterns, for when the repository holds none for the base commit.
  base-command:
    description: A bash command that builds the objects. It runs in a checkout of the base if no run has stored its objects.
  packets:
    description: A pcap file on which changed programs are timed, in place of the configuration's workloads. With the goal latency it also guides the search.
  maps:
    description: What maps hold while programs are timed, as NAME=DUMP.json, separated by spaces.
  fuse:
    description: Whether to make the fusions that the configuration declares. true or false.
    default: 'true'
  specialize:
    description: Whether to make the specializations that the configuration declares. true or false.
    default: 'true'
  comment:
    description: Whether to comment on pull requests. true, false, or changes for only where a program changed or fails.
    default: 'true'
  deliver:
    description: >-
      What a run on the default branch offers. pull-request has the objects and the rewrite file, rewrite-file is a pull
      request with that file alone, and artifact opens none.
    default: pull-request
  min-gain:
    description: >-
      The least gain that is worth a pull request, in slots or as a percentage of all objects. With the goal verifier it
      counts verified instructions. With latency it is nanoseconds, or a percentage of the time or of the calls. Making a
      refused program load is always worth one.
    default: 1%
  title:
    description: >-
      The title of the pull request and of its commit. {gains} stands for what the result gains, as in "bpf: {gains}".
      Empty means the gains alone.
  labels:
    description: Labels for the pull request, one a line or separated by commas. One that a person removes stays removed.
  reviewers:
    description: >-
      Who is asked once to review the pull request, as logins and ORGANIZATION/TEAM, separated by spaces or commas. A team
      needs a github-token that may read the organization's members.
  draft:
    description: Whether the pull request is opened as a draft. true or false.
    default: 'false'
  sign-off:
    description: Adds Signed-off-by to the pull request's commit. true names the Actions bot, or give NAME <ADDRESS>.
    default: 'false'
  output-dir:
    description: The folder for the optimized objects, the rewrite file and the report.
    default: bpftrim-out
  key:
    description: >-
      Names this step's comment, branch and artifact. Empty derives it from the workflow, job, matrix, objects, kernels,
      config and output-dir.
  shard:
    description: I/N searches only the I-th of N shares and uploads its rewrite file. It neither gates nor comments.
  reuse:
    description: Further rewrite files to draw on, such as those of shards, as glob patterns.
  image:
    description: A container image of the engine, in place of the release's. If it cannot be pulled, the Action's own stands in.
  image-from:
    description: The Debian 13 image on which the Action builds its own, if it has no released engine.
    default: debian:13-slim
  container:
    description: docker, podman, or auto for the first that works. With auto and neither, the release's binary runs.
    default: auto
  engine:
    description: The path of a bpftrim binary to run. Without this and image, one on PATH is used, and else the release's engine.
  github-token:
    description: For the comment and the pull request. The engine never sees it.
    default: ${{ github.token }}
  matrix:
    description: Keeps the jobs of a matrix apart. Leave it as it is.
    default: ${{ toJSON(matrix) }}

outputs:
  verdict:
    description: The gate's verdict, pass or fail. Empty for a shard.
  unjudged:
    description: How many programs have a budget that could not be judged, such as one on growth without a baseline.
  unverified:
    description: How many programs have code that did not pass the verifier of every kernel, or that none saw.
  output-dir:
    description: The absolute path of the output folder.
  report-file:
    description: The absolute path of the engine's JSON report.
  rewrite-file:
    description: The absolute path of the rewrite file. Empty if the objects were only measured.
  slots-base:
    description: The size of the baseline's objects. Empty without a baseline.
  slots-before:
    description: The size of all objects as compiled, in 8-byte instruction slots.
  slots-after:
    description: Their size after optimization. The same as slots-before if they were only measured.
  comment-url:
    description: The address of the comment. Empty if there is none.
  pull-request-url:
    description: The address of the bot's open pull request. Empty if there is none.

runs:
  using: node24
  main: dist/index.cjs
