package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
)

// asAgent makes a command's body from one that works for the agent that its first argument names.
func (a *app) asAgent(body func(ctx context.Context, v *memory.View, opts *agent.Options, args []string) error) runFunc {
	return a.onStore(func(ctx context.Context, m *memory.Memory, args []string) error {
		if a.scope.Agent = args[0]; args[0] == "" {
			return fmt.Errorf("%w: the agent's name is empty", memory.ErrInvalid)
		}
		return body(ctx, m.In(a.scope), a.loaded.Agent(m), args[1:])
	})
}

func (a *app) loadCommand() *cobra.Command {
	var opts memory.ContextOptions
	cmd := &cobra.Command{
		Use:   "load AGENT [TASK]",
		Short: "Print what an agent should start with; with --json, also all that it knows",
		Example: `  memory load reviewer "add refresh tokens"
  memory load reviewer --json | jq .decisions`,
		Args: takes(1, many),
		RunE: a.asAgent(func(ctx context.Context, v *memory.View, _ *agent.Options, args []string) error {
			task, err := a.text(args)
			if err != nil {
				return err
			}
			loaded, err := agent.New(v, nil).Load(ctx, task, &opts)
			if err != nil {
				return err
			}
			a.warn(loaded.Warning)
			return a.showLoaded(ctx, v, loaded)
		}),
	}
	cmd.Flags().IntVar(&opts.MaxTokens, "max-tokens", 2000, "the budget")
	return cmd
}

func (a *app) showLoaded(ctx context.Context, v *memory.View, loaded memory.Context) (err error) {
	result := struct {
		Agent string `json:"agent"`
		agent.Knowledge
		Flags   []agent.Flag `json:"flags"`
		Text    string       `json:"text"`
		Tokens  int          `json:"tokens"`
		Omitted int          `json:"omitted"`
	}{Agent: a.scope.Agent, Text: loaded.Text, Tokens: loaded.Tokens, Omitted: loaded.Omitted}
	if a.json {
		if result.Knowledge, err = agent.New(v, nil).Knowledge(ctx); err != nil {
			return err
		}
		if result.Flags, err = agent.New(v, nil).Flags(ctx); err != nil {
			return err
		}
	}
	return show(a, result, func(w io.Writer) { fmt.Fprint(w, loaded.Text) })
}

func (a *app) consolidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "consolidate AGENT",
		Short: "Merge an agent's repeats, trim its history, cool what is over 1 MB, and compact the store",
		Args:  takes(1, 1),
		RunE: a.asAgent(func(ctx context.Context, v *memory.View, opts *agent.Options, _ []string) error {
			c, err := agent.New(v, opts).Consolidate(ctx)
			if err != nil {
				return fmt.Errorf("after merging %s: %w", plural(c.Merged, "repeat"), err)
			}
			a.warn(c.Compaction.Warning)
			return show(a, c, func(w io.Writer) { printConsolidation(w, c) })
		}),
	}
}

func printConsolidation(w io.Writer, c agent.Consolidation) {
	fmt.Fprintf(w, "Merged %s, trimmed %s and sent %s to the cold tier; %s was left active.\n",
		plural(c.Merged, "repeat"), plural(c.Trimmed, "action"), plural(c.Demoted, "fact"), describeBytes(int64(c.ActiveBytes)))
	if c.Compaction != nil {
		fmt.Fprintln(w, "Then the whole store was compacted:")
		printCompaction(w, *c.Compaction)
	}
}
