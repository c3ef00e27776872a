// Small BPF programs in C that need no header. Each call of `count` adds slots, of which the optimizer can save one.

const PRELUDE = `#define SEC(name) __attribute__((section(name), used))
static void *(*lookup)(void *map, const void *key) = (void *)1;
struct { int (*type)[2]; int (*max_entries)[64]; unsigned *key; unsigned long *value; } counters SEC(".maps");
char terms[] SEC("license") = "GPL";
static inline void count(unsigned key) {
  unsigned long *value = lookup(&counters, &key);
  if (value) *value += 1;
}
`;

export function program(name: string, counts: number, statement = ''): string {
  const calls = Array.from({ length: counts }, (_, index) => `  count(${index + 1});\n`).join('');
  return `SEC("xdp") int ${name}(unsigned *context) {\n${calls}  ${statement}\n  return 2;\n}\n`;
}

export function source(...programs: string[]): string {
  return PRELUDE + programs.join('');
}

/** Reads a packet without checking its length, which every verifier refuses. */
export const UNSAFE_READ = 'if (*(char *)(long)context[0]) return 1;';

/** Compiles bpf/NAME.bpf.c to build/NAME.bpf.o. */
export const BUILD_COMMAND =
  'mkdir -p build && for c in bpf/*.bpf.c; do clang-19 -target bpf -O2 -g -mcpu=v3 -fdebug-compilation-dir=. ' +
  '-idirafter "/usr/include/$(uname -m)-linux-gnu" -c "$c" -o "build/$(basename "$c" .c).o"; done';
