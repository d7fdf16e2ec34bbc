package hosts

import (
	"fmt"

	"github.com/tailscale/hujson"

	"github.com/memory/memory/internal/hooks"
)

var events = [...]string{
	hooks.SessionStart, hooks.UserPromptSubmit, hooks.SubagentStart, hooks.SubagentStop,
	hooks.Stop, hooks.PostToolUse, hooks.PreCompact, hooks.SessionEnd,
}

// timeout is in seconds: past a hook's own deadline, and the most that Codex allows SessionEnd.
const timeout = 3

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout int      `json:"timeout"`
}

func (c Command) isHandler(h handler) bool {
	return c.isHookLine(h.Command) || c.isProgram(h.Command) && len(h.Args) > 0 && h.Args[0] == "hook"
}

// editHooks is given the names of the host's tools that change files.
func editHooks(editingTools string) editor {
	return func(text string, p Plan) (_ string, changes []string, err error) {
		d, err := parseDocument(text)
		if err != nil {
			return "", nil, err
		}
		all, err := child[*hujson.Object](d.root, "hooks")
		if err != nil || all == nil && p.Remove {
			return text, nil, err
		}
		if all == nil {
			all = d.set(d.root, 1, "hooks", struct{}{}).(*hujson.Object)
		}
		if p.Remove {
			changes = removeHooks(all, p.Command)
			d.dropIfEmpty(all)
			return d.text(), changes, nil
		}
		for _, event := range events {
			wanted := group{Hooks: []handler{{Type: "command", Command: p.Command.hookLine(), Timeout: timeout}}}
			if event == hooks.PostToolUse {
				wanted.Matcher = editingTools
			}
			verb, err := d.addHook(all, event, wanted, p.Command)
			if err != nil {
				return "", nil, err
			}
			if verb != "" {
				changes = append(changes, fmt.Sprintf("%s hook %s: %s", verb, event, p.Command.hookLine()))
			}
		}
		return d.text(), changes, nil
	}
}

// addHook changes only the command of a hook that is there already. It returns what it did, if anything.
func (d *document) addHook(all *hujson.Object, event string, wanted group, c Command) (verb string, err error) {
	groups, err := child[*hujson.Array](all, event)
	if err != nil {
		return "", err
	}
	if groups == nil {
		groups = d.set(all, 2, event, []group{}).(*hujson.Array)
	}
	for _, g := range groups.Elements {
		for _, value := range handlersOf(g).Elements {
			h := decode[handler](value)
			if !c.isHandler(h) {
				continue
			}
			if h.Command == c.hookLine() || len(h.Args) > 0 { // we never write args, so those are the user's
				return "", nil
			}
			d.set(value.Value.(*hujson.Object), 6, "command", c.hookLine())
			return "updated", nil
		}
	}
	d.push(groups, 3, wanted)
	return "added", nil
}

// handlersOf returns an empty list for a group that has another shape.
func handlersOf(g hujson.Value) *hujson.Array {
	if o, ok := g.Value.(*hujson.Object); ok {
		if handlers, _ := child[*hujson.Array](o, "hooks"); handlers != nil {
			return handlers
		}
	}
	return &hujson.Array{}
}

// removeHooks also removes the groups and events that it empties.
func removeHooks(all *hujson.Object, c Command) (changes []string) {
	dropMembers(all, func(event hujson.ObjectMember) bool {
		groups, ok := event.Value.Value.(*hujson.Array)
		if !ok {
			return false
		}
		changed := false
		dropElements(groups, func(g hujson.Value) bool {
			handlers := handlersOf(g)
			before := len(handlers.Elements)
			dropElements(handlers, func(h hujson.Value) bool { return c.isHandler(decode[handler](h)) })
			changed = changed || len(handlers.Elements) < before
			return before > 0 && len(handlers.Elements) == 0
		})
		if changed {
			changes = append(changes, "removed hook "+nameOf(event))
		}
		return changed && len(groups.Elements) == 0
	})
	return changes
}
