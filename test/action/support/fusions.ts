/** A seccomp filter that refuses one call and allows the others. */
export function refusingFilter(call: number): Buffer {
  const filter = Buffer.from('2000000000000000' + '1500000100000000' + '0600000001000500' + '060000000000ff7f', 'hex');
  filter.writeUInt32LE(call, 12);
  return filter;
}
