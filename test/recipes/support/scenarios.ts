// What the examples and loaders/relocations.bpf.c are run on. The headers in examples/ have the layouts.

import type { Scenario } from './behaviour';

const TCP = '06';
const UDP = '11';
const SERVER = '0a010002';
const STRANGER = '0a420101';

function bytes(hex: string): Buffer {
  return Buffer.from(hex.replaceAll(' ', ''), 'hex');
}

function zeros(count: number): string {
  return '00'.repeat(count);
}

function ipv4(source: string, destination: string, protocol: string, port: string): Buffer {
  const header = bytes(`4500 0028 0001 0000 40 ${protocol} 0000 ${source} ${destination}`);
  let sum = 0;
  for (let at = 0; at < header.length; at += 2) sum += header.readUInt16BE(at);
  header.writeUInt16BE(0xffff - (sum % 0xffff), 10);
  return bytes(
    `020000000001 020000000002 0800 ${header.toString('hex')} 03e8 ${port} 0014 ${zeros(6)} 5010 ${zeros(6)}`,
  );
}

const packets = [
  ipv4('0a000001', SERVER, TCP, '0050'),
  ipv4('0a000001', SERVER, TCP, '0050'),
  ipv4('0a000003', SERVER, TCP, '0016'),
  ipv4('0a000001', SERVER, UDP, '0035'),
  ipv4(STRANGER, SERVER, UDP, '007b'),
  ipv4('0a000001', '0a020002', UDP, '007b'),
  ipv4('0a000001', '0a030002', TCP, '0050'),
  ipv4('0a000001', SERVER, TCP, '0050').subarray(0, 30),
  bytes(
    `020000000001 020000000002 86dd 60000000 0008 ${UDP} 40 2001${zeros(13)}01 2001${zeros(13)}02 03e8 0035 0008 0000`,
  ),
];

export const FIREWALL: Scenario = {
  entries: {
    blocklist: { [`70000000 ${zeros(10)} ffff 0a420000`]: '01' },
    rules: {
      [`${zeros(32)} 0000 0016 ${TCP} 000000`]: '01000000 01000000',
      [`${zeros(32)} 0000 0035 ${UDP} 000000`]: '00000000 02000000',
    },
  },
  programs: ['firewall'],
  packets,
  maps: ['rule_hits', 'outcomes'],
};

export const ROUTER: Scenario = {
  entries: {
    // More than `specialize` would make compares of, so that it needs a table.
    routes4: {
      '10000000 0a010000': '00000000 03000000',
      '10000000 0a020000': '02000000 00000000',
      ...Object.fromEntries(['04', '05', '06', '07'].map((net) => [`10000000 0a${net}0000`, '01000000 00000000'])),
    },
    routes6: { [`10000000 2001${zeros(14)}`]: '00000000 03000000' },
    next_hops: { '03000000': '01000000 dc050000 010203040506 090807060504' },
  },
  programs: ['router'],
  packets,
  maps: ['outcomes'],
};

export const BALANCER: Scenario = {
  entries: {
    services: {
      [`${SERVER} 0050 ${TCP} 00`]: '01000000 02000000 00000000 01000000',
      [`${SERVER} 0000 ${UDP} 00`]: '01000000 02000000 02000000 02000000',
    },
    backends: { '01000000': '0a020304', '02000000': '0a020305' },
    settings: { '00000000': '0a090807 07000000 090807060504 dc05' },
  },
  programs: ['balancer'],
  packets,
  maps: ['connections', 'service_traffic'],
};

export const NAT: Scenario = {
  entries: { settings: { '00000000': '0a000000 ffff0000 c0000201 1027 e803' } },
  programs: ['nat'],
  packets,
  maps: ['outbound', 'inbound', 'outcomes'],
};

/** Its programs have no test runs whose outcome repeats, so it is only loaded. */
export const TRACER: Scenario = { programs: [], packets: [], maps: ['.rodata'] };

export const STAGES: Scenario = { programs: ['classify'], packets, maps: ['seen'] };

export const BLOCKLIST: Scenario = {
  entries: { blocked: { [STRANGER]: '01' } },
  programs: ['blocklist'],
  packets,
  maps: ['blocked'],
};

export const METER: Scenario = { programs: ['meter'], packets, maps: ['by_port'] };

export const RELOCATIONS: Scenario = {
  entries: { weights: { [`${TCP}000000`]: '03000000', [`${UDP}000000`]: '05000000' } },
  slots: { next: ['last'] },
  programs: ['first', 'dispatch'],
  packets,
  maps: ['samples', '.data', '.bss', '.data.facts'],
};
