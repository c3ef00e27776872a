# The writer leaves out sections of this type, and with them the relocation that the program needs.
.section table, "a", @0x6fff4c03
entry: .byte 0

.section xdp, "ax"
.globl refer
refer:
  r0 = entry ll
  exit
