package memory_test

import (
	"fmt"

	"github.com/memory/memory"
)

func ExampleMask() {
	fmt.Println(memory.Mask("Staging is at postgres://app:hunter2@db.example/shop; its password is rotated monthly."))
	// Output: Staging is at postgres://app:[redacted]@db.example/shop; its password is rotated monthly.
}
