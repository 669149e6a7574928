package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

func installTools(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return errUsage
	}
	cache, err := tools.Open(os.Stderr)
	if err != nil {
		return err
	}
	var folders []string
	for _, name := range names {
		prefix, err := cache.Install(ctx, name)
		if err != nil {
			return err
		}
		folders = append(folders, prefix.BinDir())
	}
	fmt.Println(strings.Join(folders, ":"))
	return nil
}
