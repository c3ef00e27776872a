# The program that steps/ has steps for. It leaves the optimizer something of each kind to do.
.section maps, "aw"
counts: .long 2, 4, 8, 4, 0

.section xdp, "ax"
.globl count
count:
  r2 = *(u32 *)(r1 + 4)
  r6 = *(u32 *)(r1 + 0)
  r3 = r6
  r3 += 14
  if r3 > r2 goto .Ldrop
  r3 = *(u8 *)(r6 + 12)
  r4 = *(u8 *)(r6 + 13)
  r4 <<= 8
  r4 |= r3
  r4 &= 0xffff
  *(u64 *)(r10 - 24) = r4
  r1 = 0
  *(u16 *)(r10 - 4) = r1
  *(u16 *)(r10 - 2) = r1
  r2 = r10
  r2 += -4
  r1 = counts ll
  call 1
  if r0 != 0 goto .Lfound
  goto .Lpass
.Lfound:
  r1 = *(u64 *)(r10 - 24)
  lock *(u64 *)(r0 + 0) += r1
  if r1 > 0xffff goto .Ldrop
.Lpass:
  r7 = 2
  r0 = r7
  exit
.Ldrop:
  r0 = 1
  exit
