package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/memory/memory"
	"github.com/memory/memory/internal/terminal"
)

func (a *app) rememberCommand() *cobra.Command {
	var opts memory.RememberOptions
	var mask bool
	cmd := &cobra.Command{
		Use:     "remember TEXT",
		Short:   "Store a fact; - reads it from standard input",
		Example: `  memory remember --category convention "API tokens expire after 1 hour"`,
		Args:    takes(1, many),
		RunE: a.inScope(func(ctx context.Context, v *memory.View, args []string) error {
			text, err := a.text(args)
			if err != nil {
				return err
			}
			if mask {
				text = memory.Mask(text)
			}
			saved, err := v.Remember(ctx, text, &opts)
			if err != nil {
				return err
			}
			if saved.Duplicate {
				return a.showSaved("Reinforced", saved)
			}
			return a.showSaved("Remembered", saved)
		}),
	}
	f := cmd.Flags()
	levelFlag(cmd, &opts.Level, "user, agent, team or project (default the narrowest that is named)")
	f.StringVar(&opts.Category, "category", "", "architecture, pattern, convention, context, temporary, or your own")
	f.StringSliceVar(&opts.Tags, "tag", nil, "tags; repeat or separate by commas")
	f.Var((*pairsValue)(&opts.Attributes), "attribute", "an attribute; may be repeated")
	f.BoolVar(&opts.Pinned, "pin", false, "keep it from fading")
	f.BoolVar(&mask, "mask", false, "store [redacted] in place of keys, tokens and passwords")
	f.Var((*durationValue)(&opts.TTL), "ttl", "let it expire after this long, such as 12h or 7d")
	f.StringVar(&opts.Replaces, "replaces", "", "the `id` of a fact that becomes this one's history")
	f.StringVar(&opts.Author, "author", "", "who said it (default the user, or else the agent)")
	f.Var((*timeValue)(&opts.Time), "time", "when it was said (default now)")
	f.StringVar(&opts.Thread, "thread", "", "append it to this thread")
	f.StringVar(&opts.Source, "source", "", "where it comes from")
	return cmd
}

func (a *app) showSaved(verb string, saved memory.Saved) error {
	if saved.Warning != nil {
		a.warn(fmt.Errorf("saved without a vector, so found by keywords only for now: %w", saved.Warning))
	}
	return show(a, saved, func(w io.Writer) {
		fmt.Fprintln(w, verb, saved.ID)
		for _, near := range saved.Near {
			fmt.Fprintf(w, "  close to %s  %s\n", near.ID, terminal.Line(near.Text, lineLimit))
		}
	})
}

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
