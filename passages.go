package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/memory/memory/internal/rank"
)

// PassageOptions configures [View.Passages]. Nil and the zero value both mean the defaults.
type PassageOptions struct {
	Budget
	Document string // the name of the one document to search; empty means all
}

// Passages returns the chunks of the view's documents that best answer a query,
// as many as fit the budget. They are in document order, each cited by name,
// lines and headings. The entries' facts hold the same in fields.
func (v *View) Passages(ctx context.Context, query string, opts *PassageOptions) (_ Context, err error) {
	defer wrap(&err, "find passages")
	o := orZero(opts)
	if err := cmp.Or(checkText("the query", query, maxDetail), checkName("the document's name", o.Document)); err != nil {
		return Context{}, err
	}
	c, err := v.newComposer(ctx, o.Budget)
	if err != nil {
		return Context{}, err
	}
	if err := c.addPassages(query, RecallOptions{Filter: Filter{Thread: o.Document}, MinScore: -1}, c.budget.tokens); err != nil {
		return Context{}, err
	}
	return c.prompt()
}

// addPassages adds the chunks that o selects, up to limit tokens of them.
func (c *composer) addPassages(query string, o RecallOptions, limit int) error {
	const smallChunk = 60 // tokens
	o.Filter.Kinds, o.Limit = []Kind{KindChunk}, min(max(10, limit/smallChunk), maxRecallLimit)
	records, _, err := c.find(query, o, rank.Passages)
	if err != nil {
		return err
	}
	g := c.newGroup("Documents")
	items := make([]*item, len(records))
	for i, r := range records {
		items[i] = c.itemOf(r, g, 0)
	}
	for place, it := range slices.SortedStableFunc(slices.Values(items), inDocumentOrder) {
		it.place = int64(place)
	}
	n := laneOf(items, passageWeight)
	n.limit, n.parts = limit, min(2, len(c.lanes)+1) // alone, a passage may take all the room
	c.lanes = append(c.lanes, n)
	return nil
}

func inDocumentOrder(a, b *item) int {
	return cmp.Or(cmp.Compare(a.Fact.Thread, b.Fact.Thread), a.Fact.Owners[0].compare(b.Fact.Owners[0]),
		cmp.Compare(a.Fact.Position, b.Fact.Position))
}
