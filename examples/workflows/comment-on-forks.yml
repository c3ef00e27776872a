# A run for a fork's pull request may not comment. This one posts what that run left in its artifact. It checks nothing
# out and runs nothing of the fork's, and takes the artifact only as data.
name: bpftrim comment

on:
  workflow_run:
    workflows: [bpftrim] # The `name` of the workflow that runs bpftrim on pull requests.
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/bpftrim@v0
