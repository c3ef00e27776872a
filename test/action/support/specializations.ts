/** A program that only reads its map, and needs no header. */
export const PORTS_SOURCE = `#define SEC(name) __attribute__((section(name), used))
static unsigned *(*lookup)(void *map, const void *key) = (void *)1;
struct { int (*type)[1]; int (*max_entries)[64]; unsigned *key; unsigned *value; } ports SEC(".maps");
SEC("xdp") int by_port(unsigned *context) {
  unsigned key = context[3];
  unsigned *verdict = lookup(&ports, &key);
  return verdict ? *verdict : 2;
}
`;

/** Its map with one entry, as bpftool prints it with BTF. */
export function portsDump(verdict: number): string {
  return JSON.stringify([{ key: 80, value: verdict }]);
}

const HEADERS = 'd4c3b2a1 02000400 00000000 00000000 ffff0000 01000000 00000000 00000000 40000000 40000000';
/** A capture with one frame of zeros. */
export const ONE_PACKET = Buffer.concat([Buffer.from(HEADERS.replaceAll(' ', ''), 'hex'), Buffer.alloc(64)]);
