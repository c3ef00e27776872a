# Posts the comment of Examples on a fork's pull request. What it checks out is the default branch.
name: Examples comment

on:
  workflow_run:
    workflows: [Examples]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
