// Counter loads the embedded program, and prints its size. It attaches nothing.
package main

import (
	"fmt"
	"log"

	"github.com/cilium/ebpf/asm"
)

func main() {
	spec, err := loadCounter()
	if err != nil {
		log.Fatal(err)
	}
	var objects counterObjects
	if err := spec.LoadAndAssign(&objects, nil); err != nil {
		log.Fatal(err)
	}
	defer objects.Close()
	fmt.Printf("loaded %d slots\n", spec.Programs["count"].Instructions.Size()/asm.InstructionSize)
}
