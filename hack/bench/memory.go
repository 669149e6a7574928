package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Reading a process's memory map costs time of its own, so samples are sparse.
const sampleInterval = 5 * time.Second

var proportionalKB = regexp.MustCompile(`(?m)^Pss:\s+(\d+)`)

// sampleMemory watches this process's descendants until the returned function is called.
// That gives their peak in MB, with shared pages counted once. Without /proc it gives 0.
func sampleMemory() (peak func() int) {
	result, stop := make(chan int), make(chan struct{})
	go func() {
		highest := 0
		for {
			select {
			case <-stop:
				result <- highest / 1024
				return
			case <-time.After(sampleInterval):
				highest = max(highest, descendantsKB("self"))
			}
		}
	}()
	return func() int {
		close(stop)
		return <-result
	}
}

func descendantsKB(pid string) (total int) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a process may end at any moment
		for child := range strings.FieldsSeq(string(children)) {
			rollup, _ := os.ReadFile("/proc/" + child + "/smaps_rollup")
			if match := proportionalKB.FindSubmatch(rollup); match != nil {
				kb, _ := strconv.Atoi(string(match[1]))
				total += kb
			}
			total += descendantsKB(child)
		}
	}
	return total
}
