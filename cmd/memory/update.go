package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/memory/memory"
)

func (a *app) updateCommand() *cobra.Command {
	var edit memory.Edit
	var ttl time.Duration
	cmd := &cobra.Command{
		Use:   "update ID [TEXT]",
		Short: "Change a fact in place; - reads the text from standard input",
		Args:  takes(1, many),
	}
	f := cmd.Flags()
	category := f.String("category", "", "the new category")
	f.StringSliceVar(&edit.Tags, "tag", nil, "the new tags, in place of the old")
	f.Var((*pairsValue)(&edit.Attributes), "attribute", "the new attributes, in place of the old")
	f.Var((*durationValue)(&ttl), "ttl", "let it expire after this long from now; 0 means never")
	cmd.RunE = a.inScope(func(ctx context.Context, v *memory.View, args []string) error {
		if len(args) > 1 {
			text, err := a.text(args[1:])
			if err != nil {
				return err
			}
			edit.Text = &text
		}
		if f.Changed("category") {
			edit.Category = category
		}
		if f.Changed("ttl") {
			edit.TTL = &ttl
		}
		if edit.Text == nil && edit.Category == nil && edit.TTL == nil && edit.Tags == nil && edit.Attributes == nil {
			return errors.New("nothing to change; give a text or a flag")
		}
		saved, err := v.Update(ctx, args[0], edit)
		if err != nil {
			return err
		}
		return a.showSaved("Updated", saved)
	})
	return cmd
}

func (a *app) pinCommand() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:   "pin ID",
		Short: "Keep a fact from fading",
		Args:  takes(1, 1),
		RunE: a.inScope(func(ctx context.Context, v *memory.View, args []string) error {
			saved, err := v.Update(ctx, args[0], memory.Edit{Pinned: new(!undo)})
			if err != nil {
				return err
			}
			if undo {
				return a.showSaved("Unpinned", saved)
			}
			return a.showSaved("Pinned", saved)
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "let it fade again")
	return cmd
}

func (a *app) shareCommand() *cobra.Command {
	var undo bool
	level := memory.Project
	cmd := &cobra.Command{
		Use:   "share ID [LEVEL]",
		Short: "Link a fact to another level of the scope",
		Args:  takes(1, 2),
		RunE: a.inScope(func(ctx context.Context, v *memory.View, args []string) error {
			if len(args) == 2 {
				level = memory.Level(args[1])
			}
			change := v.Share
			if undo {
				change = v.Unshare
			}
			fact, err := change(ctx, args[0], level)
			if err != nil {
				return err
			}
			return show(a, fact, func(w io.Writer) { printFact(w, "-", fact) })
		}),
	}
	levelFlag(cmd, &level, "user, agent, team or project")
	cmd.Flags().BoolVar(&undo, "undo", false, "remove the link instead")
	return cmd
}
