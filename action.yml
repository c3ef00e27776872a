name: bpftrim
description: Makes BPF objects smaller, with a proof for every change and a check by the kernel's verifier.
branding:
  icon: scissors
  color: orange

inputs:
  objects:
    description: >-
      The BPF objects, as glob patterns, one a line or separated by spaces, such as build/*.bpf.o. Quote a pattern that
      holds a space. A pattern that starts with ! takes matches away.
    required: true
  time-budget:
    description: Seconds for the search and its proofs, over all objects. With 0 the objects are only measured.
    default: '60'
  kernels:
    description: >-
      The kernels that must load the result, one a line or separated by spaces, such as host. With none, nothing is
      loaded. Empty leaves the choice to the engine.
    default: ''
  output-dir:
    description: The folder for the optimized objects, the rewrite file and the report.
    default: bpftrim-out
  engine:
    description: The path of the bpftrim binary. Empty means bpftrim on PATH.
    default: ''

outputs:
  output-dir:
    description: The absolute path of the output folder.
  report-file:
    description: The absolute path of the engine's JSON report.
  rewrite-file:
    description: The absolute path of the rewrite file. Empty if the objects were only measured.
  slots-before:
    description: The size of all objects as compiled, in 8-byte instruction slots.
  slots-after:
    description: Their size after optimization. The same as slots-before if they were only measured.

runs:
  using: node24
  main: dist/index.cjs
