package main

// bpf2go compiles and strips counter_bpfel.o and counter_bpfeb.o, and writes Go files that embed them when the package
// is built. So the second line can replace the little-endian object in place. The big-endian one stays as compiled.
//
// For the object as compiled, which optimize, verify and the Action take: go generate -skip "bpftrim apply"

//go:generate go tool bpf2go counter ../counter.bpf.c -- -idirafter /usr/include/x86_64-linux-gnu -idirafter /usr/include/aarch64-linux-gnu
//go:generate bpftrim apply counter_bpfel.o --rewrites bpftrim.rewrites -o counter_bpfel.o
