package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/memory/memory"
)

func (a *app) importCommand() *cobra.Command {
	var opts memory.ImportOptions
	cmd := &cobra.Command{Use: "import FILE", Short: "Add facts from an export or JSON Lines", Args: cobra.ExactArgs(1)}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "report, and change nothing")
	cmd.RunE = a.onStore(func(ctx context.Context, m *memory.Memory, args []string) error {
		in := a.stdin
		if args[0] != "-" {
			f, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer f.Close()
			in = f
		}
		opts.Scope = a.scope
		result, err := m.Import(ctx, in, &opts)
		a.warn(result.Warning)
		return cmp.Or(show(a, result, func(w io.Writer) {
			fmt.Fprintf(w, "Added %s; %d were there already.\n", plural(result.Added, "fact"), result.Present)
		}), err)
	})
	return cmd
}
