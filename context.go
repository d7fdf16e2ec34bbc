package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/memory/memory/internal/index"
	"github.com/memory/memory/internal/rank"
	"github.com/memory/memory/internal/tokens"
	"github.com/memory/memory/store"
)

const (
	defaultTokens = 2000
	maxTokens     = 1_000_000
	charsPerToken = 5 // for the default budget in characters
)

// The weights by which the parts of a context share its budget.
const (
	firstWeight   = 8
	blocksWeight  = 6
	pinnedWeight  = 6
	matchWeight   = 6
	passageWeight = 8
	hotWeight     = 3
)

// A Budget bounds the whole of a prompt's text.
type Budget struct {
	MaxTokens int // up to 1,000,000; 0 means 2,000
	MaxChars  int // in UTF-16 units; 0 means five for each token

	// CountTokens is the model's tokenizer. Nil means an estimate that errs on
	// the high side for English, code, CJK and encoded data.
	CountTokens func(text string) int
}

func (b Budget) layout() (*layout, error) {
	if err := checkTokens("the budget", b.MaxTokens); err != nil {
		return nil, err
	}
	if b.MaxChars < 0 {
		return nil, invalid("the budget in characters is negative")
	}
	l := &layout{countTokens: b.CountTokens}
	if l.countTokens == nil {
		l.countTokens = tokens.Estimate
	}
	l.budget.tokens = cmp.Or(b.MaxTokens, defaultTokens)
	l.budget.chars = cmp.Or(b.MaxChars, charsPerToken*l.budget.tokens)
	return l, nil
}

func checkTokens(what string, n int) error {
	if n < 0 || n > maxTokens {
		return invalid("%s is %d tokens, not between 1 and %d", what, n, maxTokens)
	}
	return nil
}

// ContextOptions configures [View.Context]. Nil and the zero value both mean the defaults.
type ContextOptions struct {
	Budget

	// DocumentTokens asks for the passages of documents that match the query, up
	// to this many tokens of the budget. If MaxTokens is 0, it grows by as much.
	DocumentTokens int

	// First holds the caller's own sections, each with its most important entry
	// first. They lead the prompt, and are escaped and budgeted like the rest.
	First []Section

	Fill      bool // spend spare budget on warm and cold facts, most relevant first
	QueryOnly bool // show only First and what matches the query, as for a later turn of a session
	Peek      bool // do not count the best matches as used
}

// Context returns what belongs in a prompt, within a budget: the blocks of the
// view's owners, pinned facts, matches for the query, hot facts by level, and
// passages if asked for. The query may be empty. A warm fact appears only if it
// matches, and a cold one if it matches strongly. The three best matches that
// are shown count as used; nothing else does.
//
// The parts share the budget, and no text appears twice. An entry that would
// take over a quarter of the budget is cut short or left out, unless there is
// room to spare. Half of the hot facts are the newest.
//
// The text is the same, byte for byte, until the memory changes or a fact
// fades out of it, which is judged once an hour. Repeating a call changes nothing.
func (v *View) Context(ctx context.Context, query string, opts *ContextOptions) (_ Context, err error) {
	defer wrap(&err, "context")
	o := orZero(opts)
	if err := cmp.Or(checkString("the query", query, maxDetail), checkTokens("the room for documents", o.DocumentTokens)); err != nil {
		return Context{}, err
	}
	if isBlank(query) {
		o.DocumentTokens = 0
	}
	o.MaxTokens = cmp.Or(o.MaxTokens, min(defaultTokens+o.DocumentTokens, maxTokens))
	c, err := v.newComposer(ctx, o.Budget)
	if err != nil {
		return Context{}, err
	}
	c.addSections(o.First)
	if !o.QueryOnly {
		if err := c.addBlocks(); err != nil {
			return Context{}, err
		}
	}
	c.pinned = c.newGroup("Pinned")
	matches, err := c.addMatches(query)
	if err == nil && !o.QueryOnly {
		err = c.addStanding(matches, o.Fill)
	}
	if err == nil && o.DocumentTokens > 0 {
		err = c.addPassages(query, RecallOptions{}, o.DocumentTokens)
	}
	if err != nil {
		return Context{}, err
	}
	p, err := c.prompt()
	if err == nil && !o.Peek {
		c.useBest(matches)
	}
	return p, err
}

// A composer gathers the lanes of one prompt.
type composer struct {
	*layout
	ctx context.Context
	v   *View

	at     *moment
	hourly *moment // at the start of the hour, so that a slightly later call sees the same tiers

	pinned       *group
	lanes, spare []*lane
	warning      error
}

func (v *View) newComposer(ctx context.Context, b Budget) (*composer, error) {
	l, err := b.layout()
	if err != nil {
		return nil, err
	}
	at, err := v.moment(ctx)
	if err != nil {
		return nil, err
	}
	hourly := *at
	hourly.now = at.now.Truncate(time.Hour)
	return &composer{layout: l, ctx: ctx, v: v, at: at, hourly: &hourly}, nil
}

func (c *composer) prompt() (Context, error) {
	p, err := c.arrange(c.lanes, c.spare...)
	p.Warning = c.warning
	return p, err
}

func (c *composer) itemOf(r store.Record, g *group, place int64) *item {
	return &item{Entry: entryOf(c.at.fact(r, c.v.maySee)), group: g, place: place}
}

// addSections gives the caller's sections one lane, in which they take turns.
func (c *composer) addSections(sections []Section) {
	items := make([][]*item, len(sections))
	for i, s := range sections {
		g := c.newGroup(s.Title)
		for place, e := range s.Entries {
			items[i] = append(items[i], &item{Entry: e, group: g, place: int64(place)})
		}
	}
	c.lanes = append(c.lanes, laneOf(interleave(items), firstWeight))
}

// addBlocks offers each list's newest items first, and shows them oldest first.
func (c *composer) addBlocks() error {
	groups := []*group{c.newGroup("Current task"), c.newGroup("Key facts"), c.newGroup("Recent files"), c.newGroup("Decisions")}
	var lists [][]*item
	for i, owner := range c.v.owners {
		var b Blocks
		if _, err := loadValue(c.ctx, c.v.m.store, owner, blocksKey, &b); err != nil {
			return err
		}
		slices.Reverse(b.RecentFiles) // one entry, which may be cut short
		for block, texts := range [][]string{{b.Task.String()}, b.KeyFacts, {strings.Join(b.RecentFiles, ", ")}, b.Decisions} {
			var list []*item
			for place, text := range slices.Backward(texts) {
				if text != "" {
					list = append(list, &item{Entry: Entry{Label: owner.Name, Text: text}, group: groups[block], place: int64(i*maxLabels + place)})
				}
			}
			lists = append(lists, list)
		}
	}
	c.lanes = append(c.lanes, laneOf(interleave(lists), blocksWeight))
	return nil
}

// interleave takes the first item of each list, then the second, and so on.
func interleave(lists [][]*item) (items []*item) {
	for round := 0; len(lists) > 0; round++ {
		lists = slices.DeleteFunc(lists, func(list []*item) bool { return len(list) <= round })
		for _, list := range lists {
			items = append(items, list[round])
		}
	}
	return items
}

// A match is a fact that the query found.
type match struct {
	seq  int64
	item *item
}

// addMatches returns what it added, best first.
func (c *composer) addMatches(query string) ([]match, error) {
	if isBlank(query) {
		return nil, nil
	}
	wanted := min(max(10, c.budget.tokens/200), maxRecallLimit/3)
	records, strong, err := c.find(query, RecallOptions{
		Filter: Filter{Kinds: []Kind{KindFact, KindMessage, KindStep}},
		Limit:  3 * wanted, // some may be too cold to show
	}, rank.Search)
	if err != nil {
		return nil, err
	}
	g := c.newGroup("Matches for the query")
	var matches []match
	var items []*item
	for place, r := range records {
		if len(items) == wanted || !strong[r.Seq] && c.hourly.fact(r, c.v.maySee).Tier == Cold {
			continue
		}
		it := c.itemOf(r, g, int64(place))
		if r.Pinned {
			it.group, it.place = c.pinned, r.Seq
		}
		matches, items = append(matches, match{r.Seq, it}), append(items, it)
	}
	c.lanes = append(c.lanes, laneOf(items, matchWeight))
	return matches, nil
}

// find returns the records that order puts first, and which of them match strongly.
func (c *composer) find(query string, o RecallOptions, order func(*index.Reader, rank.Query) rank.Result) ([]store.Record, map[int64]bool, error) {
	var hits []rank.Hit
	warning, err := c.v.ask(c.ctx, c.at, query, o, func(r *index.Reader, q rank.Query) {
		q.Relevance = nil // or recording this query's uses would change the next answer to it
		hits = order(r, q).Hits
	})
	if err != nil {
		return nil, nil, err
	}
	c.warning = cmp.Or(c.warning, warning)
	strong := map[int64]bool{}
	for _, hit := range hits {
		strong[hit.Seq] = hit.Strong
	}
	records, err := c.v.fetchRecords(c.ctx, seqsOf(hits))
	return records, strong, err
}

func (c *composer) useBest(matches []match) {
	var used []int64
	for _, m := range matches {
		if len(used) < usedHits && slices.Contains(c.shown, m.item) {
			used = append(used, m.seq)
		}
	}
	c.v.m.recordUses(c.at.now, used...)
}
