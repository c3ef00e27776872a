version: 1
fuse:
  - output: stages-fused.bpf.o
    tail-calls: build/stages.bpf.o
    slots: 'jumps:3=handle_ipv4'
    replaceable: 'jumps:4-7'
  - output: ingress.bpf.o
    chain: [build/blocklist.bpf.o, 'build/meter.bpf.o:meter']
    hook: xdp
  - output: policy.bpf
    seccomp: [runtime.bpf, service.bpf]
    arch: x86_64
