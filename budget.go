package memory

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/memory/memory/internal/prompt"
)

const (
	maxMisses   = 8   // items that find no room before their lane gives up
	maxDeferred = 200 // likewise for items too large to take on their turn
	minExcerpt  = 40  // bytes; a shorter start of a text is not worth showing
)

// A size is an amount of text, in both of a budget's units.
type size struct{ tokens, chars int }

func (a size) plus(b size) size   { return size{a.tokens + b.tokens, a.chars + b.chars} }
func (a size) minus(b size) size  { return size{a.tokens - b.tokens, a.chars - b.chars} }
func (a size) atMost(b size) size { return size{min(a.tokens, b.tokens), min(a.chars, b.chars)} }
func (a size) within(b size) bool { return a.atMost(b) == a }
func (a size) over(n int) size    { return size{a.tokens / n, a.chars / n} }
func (a size) shareOf(b size) float64 {
	return max(float64(a.tokens)/float64(b.tokens), float64(a.chars)/float64(b.chars))
}

// A group becomes a section if any of its items is shown.
type group struct {
	title  string
	opened bool // its heading is paid for
}

// An item is an entry that may be shown.
type item struct {
	Entry
	group *group
	place int64 // in the group, lowest first
	lane  *lane
	shown *rendering // nil while it is not
}

// A rendering is an entry, or the start of one, as a prompt shows it.
type rendering struct {
	Entry
	text string
	size size
}

// A lane is a source of items, best first. Lanes take turns, so that each gets
// room in proportion to its weight until it has no more to show.
type lane struct {
	next   func() (*item, error) // nil at the end
	total  int                   // how many items it has
	weight float64

	parts    int  // on its turn, an item takes at most the budget divided by this
	excerpts bool // a larger one is cut short instead of waiting for spare room
	limit    int  // of tokens for the lane; 0 means none

	spent            size
	misses, deferred int
}

// laneOf returns a lane of items that are at hand.
func laneOf(items []*item, weight float64) *lane {
	return &lane{total: len(items), weight: weight, parts: 4, excerpts: true, next: func() (it *item, _ error) {
		if len(items) > 0 {
			it, items = items[0], items[1:]
		}
		return it, nil
	}}
}

// A layout shares a budget among lanes.
type layout struct {
	budget      size
	countTokens func(string) int
	groups      []*group // in the prompt's order

	room    size
	wanted  int     // items in all lanes, less the repeats found
	shown   []*item // in order of admission
	waiting []*item // too large for their turn, and so cut short or not shown
	texts   map[string]bool
}

func (l *layout) newGroup(title string) *group {
	l.groups = append(l.groups, &group{title: title})
	return l.groups[len(l.groups)-1]
}

// arrange fills the budget from lanes, and what they leave from spare ones.
func (l *layout) arrange(lanes []*lane, spare ...*lane) (Context, error) {
	for _, n := range slices.Concat(lanes, spare) {
		l.wanted += n.total
	}
	l.room, l.texts = l.budget.minus(l.measure(prompt.Open+omissionNote(l.wanted)+prompt.Close)), map[string]bool{}
	if err := l.takeTurns(lanes); err != nil {
		return Context{}, err
	}
	l.showWaiting(l.budget.over(2))
	if err := l.takeTurns(spare); err != nil {
		return Context{}, err
	}
	l.showWaiting(l.budget)

	// A caller's tokenizer may count the whole as more than its parts.
	for ; ; l.shown = l.shown[:len(l.shown)-1] {
		p := compose(l.groups, l.shown, l.wanted-len(l.shown))
		if p.Text == "" {
			return p, nil
		}
		if whole := l.measure(p.Text); whole.within(l.budget) {
			p.Tokens = whole.tokens
			return p, nil
		}
	}
}

func (l *layout) takeTurns(lanes []*lane) error {
	lanes = slices.Clone(lanes)
	for len(lanes) > 0 {
		i := l.neediest(lanes)
		it, err := lanes[i].next()
		if err != nil {
			return err
		}
		if it != nil {
			it.lane = lanes[i]
			l.offer(it)
		}
		if it == nil || lanes[i].misses == maxMisses || lanes[i].deferred == maxDeferred {
			lanes = slices.Delete(lanes, i, i+1)
		}
	}
	return nil
}

// neediest returns the first of the lanes that have had the least for their weight.
func (l *layout) neediest(lanes []*lane) (best int) {
	had := func(n *lane) float64 { return n.spent.shareOf(l.budget) / n.weight }
	for i, n := range lanes {
		if had(n) < had(lanes[best]) {
			best = i
		}
	}
	return best
}

func (l *layout) offer(it *item) {
	if l.dropRepeat(it) {
		return
	}
	n, room, largest := it.lane, l.roomFor(it), l.budget.over(it.lane.parts)
	whole := l.render(it.Entry, largest)
	switch {
	case whole != nil && whole.size.within(room):
		l.show(it, whole)
	case n.excerpts && (whole == nil && largest.within(room) || n.spent == size{}):
		l.waiting = append(l.waiting, it)
		if start := l.excerpt(it.Entry, largest.atMost(room)); start != nil {
			l.show(it, start)
		} else {
			n.misses++
		}
	case whole == nil:
		l.waiting = append(l.waiting, it)
		n.deferred++
	default:
		n.misses++
	}
}

// showWaiting shows whole the waiting items of up to a size that there is room for.
func (l *layout) showWaiting(largest size) {
	l.waiting = slices.DeleteFunc(l.waiting, func(it *item) bool {
		if it.shown == nil && l.dropRepeat(it) {
			return true
		}
		whole := l.render(it.Entry, largest.atMost(l.roomFor(it)))
		if whole != nil {
			l.show(it, whole)
		}
		return whole != nil
	})
}

// dropRepeat reports whether the item's text is shown already, and if so stops counting the item.
func (l *layout) dropRepeat(it *item) bool {
	if !l.texts[it.repeatKey()] {
		return false
	}
	l.wanted--
	return true
}

// repeatKey is equal for items that say the same. Under another title, the same words may not.
func (it *item) repeatKey() string {
	text := it.Text
	if len(text) <= maxDetail {
		text = foldText(text)
	}
	if it.Fact != nil && it.Fact.Title != "" {
		return it.Fact.Title + "\n" + text
	}
	return text
}

// roomFor returns how large the item may be, counting the room that it has already.
func (l *layout) roomFor(it *item) size {
	room := l.room.minus(l.headingFor(it))
	if it.lane.limit > 0 {
		room.tokens = min(room.tokens, it.lane.limit-it.lane.spent.tokens)
	}
	if it.shown != nil {
		room = room.plus(it.shown.size)
	}
	return room
}

func (l *layout) headingFor(it *item) size {
	if it.group.opened {
		return size{}
	}
	return l.measure(prompt.Heading(it.group.title))
}

func (l *layout) show(it *item, as *rendering) {
	growth := as.size
	if it.shown == nil {
		l.shown, l.texts[it.repeatKey()] = append(l.shown, it), true
	} else {
		growth = growth.minus(it.shown.size)
	}
	l.room = l.room.minus(growth).minus(l.headingFor(it))
	it.shown, it.group.opened, it.lane.spent = as, true, it.lane.spent.plus(growth)
}

// render returns nil if the entry is larger than limit.
func (l *layout) render(e Entry, limit size) *rendering {
	if len(e.Text)/utf8.UTFMax > limit.chars {
		return nil
	}
	r := &rendering{Entry: e, text: e.render()}
	if r.size = l.measure(r.text); !r.size.within(limit) {
		return nil
	}
	return r
}

// excerpt renders as much of the entry's start as fits in limit, or returns nil.
func (l *layout) excerpt(e Entry, limit size) *rendering {
	start := func(n int) *rendering {
		cut := e
		cut.Text, cut.Cut = strings.ToValidUTF8(e.Text[:n], ""), true
		return l.render(cut, limit)
	}
	n := sort.Search(len(e.Text), func(n int) bool { return start(n) == nil }) - 1
	if n < minExcerpt {
		return nil
	}
	if space := strings.LastIndexAny(e.Text[:n+1], " \n"); space > n/2 {
		n = space
	}
	return start(n)
}

// measure counts characters as UTF-16 does, since the hosts that limit them mostly run JavaScript.
func (l *layout) measure(text string) size {
	s := size{tokens: max(l.countTokens(text), 0)}
	for _, r := range text {
		s.chars += utf16.RuneLen(r)
	}
	return s
}
