# The least program that a kernel loads, for the first boot of each guest while the image is built.
	.section socket, "ax"
	.globl probe
	.type probe, @function
probe:
	mov %r0, 0
	exit
	.size probe, . - probe

	.section license, "aw"
	.asciz "GPL"
