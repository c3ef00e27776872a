version: 1
kernels: [5.10, 6.12, images/vmlinuz]
min-kernel: '5.15'
allow: [atomic-add, merge-shared]
exclude: &slow ['trace_*', debug]
resizable-maps: rules
globals: { limit: 1_000, enabled: true, low: -1, mask: 0xff }
program-types:
  'from-*': sched_cls
stubs: [user_filter, 'hook_*']
budgets:
  - instructions: [400, +5%]
    verified-instructions: { warn: 50 %, fail: 80% }
  - programs: *slow
    except: 'router.bpf.o:*'
    kernels: 5.10
    configurations: default
    stack: { warn: 256 }
expected-failures:
  - programs: trace_exec
    kernels: 5.10
    reason: |
      the loader falls back to a kprobe there
configurations:
  one-user:
    globals:
      filter: { hex: '00000000 e8030000' }
      command: { text: bash }
workloads:
  web:
    objects: router.bpf.o
    programs: entry
    packets: web.pcap
    maps: { routes: routes.json }
    slots: [jumps:3=ipv4]
    configuration: one-user
