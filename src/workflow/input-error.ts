const EXAMPLES = {
  objects: 'build/*.bpf.o',
  'time-budget': '60',
  kernels: 'host',
  config: 'ci/bpftrim.yml',
  fuse: 'false',
  specialize: 'false',
  'max-instructions': '4096',
  'max-verifier-work': '+10%',
  'min-coverage': '90%',
  goal: 'verifier',
  allow: 'merge-shared direct-reads',
  gate: 'strict',
  'growth-label': 'bpf-growth',
  figures: 'cache',
  'base-objects': 'base/build/*.bpf.o',
  'base-command': 'make bpf',
  packets: 'test/traffic.pcap',
  maps: 'rules=test/rules.json',
  comment: 'changes',
  deliver: 'rewrite-file',
  'min-gain': '1%',
  title: "'bpf: {gains}'",
  labels: 'bpf, needs review',
  reviewers: 'USER ORGANIZATION/TEAM',
  draft: 'true',
  'sign-off': 'true',
  'output-dir': 'bpftrim-out',
  key: 'clang-19',
  shard: '2/4',
  reuse: 'shards/**/*.rewrites',
  engine: 'tools/bpftrim',
  image: 'localhost/bpftrim',
  'image-from': 'debian:13-slim',
  container: 'podman',
  'github-token': '${{ github.token }}',
};

export type InputName = keyof typeof EXAMPLES;

/** The workflow gave an input a value that cannot be used. */
export class InputError extends Error {
  constructor(input: InputName, problem: string, example = EXAMPLES[input]) {
    super(`Input "${input}": ${problem}. Example: ${input}: ${example}`);
  }
}
