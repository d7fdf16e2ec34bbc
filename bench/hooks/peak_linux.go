package main

import (
	"fmt"
	"os"
	"syscall"
)

func peakMemory(process *os.ProcessState) string {
	return fmt.Sprint(process.SysUsage().(*syscall.Rusage).Maxrss/1000, " MB")
}
