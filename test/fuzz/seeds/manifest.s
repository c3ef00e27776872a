# What a specialized object has besides code: one map is guarded whole, and one by two listed keys.
.section maps, "aw"
whole: .long 2, 4, 4, 2, 0
listed: .long 1, 4, 8, 16, 0

.section .data.bpftrim, "aw"
.zero 8
.section .data.bpfsites, "aw"
.zero 8

.section .rodata.bpftrim, "a"
.Lstart:
.long 1, 7, 2, 4, 2, 0
.quad 0
.long 2, 0, .Lwhole - .Lstart, 0, 0, 2, 4, 4
.quad 0
.long 2, 2, .Llisted - .Lstart, .Lkeys - .Lstart, 2, 1, 4, 8
.Lwhole: .asciz "whole"
.Llisted: .asciz "listed"
.Lkeys: .long 5, 9
