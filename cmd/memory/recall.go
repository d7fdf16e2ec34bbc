package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/memory/memory"
)

func (a *app) recallCommand() *cobra.Command {
	var opts memory.RecallOptions
	cmd := &cobra.Command{
		Use:     "recall QUERY",
		Aliases: []string{"search"},
		Short:   "Find facts by keywords and by meaning",
		Example: `  memory recall "how long is a login valid?"`,
		Args:    takes(1, many),
	}
	f := cmd.Flags()
	f.IntVar(&opts.Limit, "limit", 10, "the most hits to show, up to 1000")
	f.Float64Var(&opts.MinScore, "min-score", 0, "the lowest score to show, up to 1; -1 shows even unlikely hits")
	f.BoolVar(&opts.Peek, "peek", false, "do not count the best hits as used")
	filters := addFilterFlags(cmd)
	cmd.RunE = a.inScope(func(ctx context.Context, v *memory.View, args []string) error {
		query, err := a.text(args)
		if err != nil {
			return err
		}
		opts.Filter = filters.filter()
		found, err := filters.narrow(v).Recall(ctx, query, &opts)
		if err != nil {
			return err
		}
		if found.Warning != nil {
			a.warn(fmt.Errorf("keywords only: %w", found.Warning))
		}
		return show(a, found.Hits, func(w io.Writer) {
			if len(found.Hits) == 0 {
				a.notef("Nothing relevant is known.")
			}
			for _, hit := range found.Hits {
				printFact(w, fmt.Sprintf("%.2f", hit.Score), hit.Fact)
			}
		})
	})
	return cmd
}
