version: 1
specialize:
  - output: fast.bpf.o
    object: build/router.bpf.o
    maps: { routes: routes.json, ports: ports.json }
    frozen: [ports]
    vouch: routes
    no-sampling: counters
    set: { limit: 1000, name: { text: eth0 } }
    packets: traffic.pcap
    program: route
