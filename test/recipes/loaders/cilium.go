// Loads an object with cilium/ebpf. See ../support/loaders.ts for what it prints.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cilium/ebpf"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	collection := must(ebpf.LoadCollection(os.Args[1]))
	defer collection.Close()
	for name, program := range collection.Programs {
		id, _ := must(program.Info()).ID()
		fmt.Println("program", name, id)
	}
	for name, table := range collection.Maps {
		id, _ := must(table.Info()).ID()
		fmt.Println("map", name, id)
	}
	fmt.Println("loaded")
	must(io.ReadAll(os.Stdin))
}
