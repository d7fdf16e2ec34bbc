package memory_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/memory/memory"
)

func TestLearnLinksFactsToTheirMessages(t *testing.T) {
	m, model := openScripted(t, `{"facts":[{"entry":2,"text":" Ana lives in Porto. "},{"entry":2,"text":" "},{"entry":2,"text":"Ana has a cat."}]}`)
	v, said := m.In(memory.Scope{User: "ana"}), m.Now().Add(-day)
	reply := memory.RememberOptions{Thread: "chat", Time: said, Tags: []string{"home"}, Attributes: map[string]string{"a": "b", "long": strings.Repeat("x", 2000)}}
	learned := must(v.Learn(t.Context(),
		memory.Draft{Text: "Where do you live?", RememberOptions: memory.RememberOptions{Thread: "chat", Author: "bot"}},
		memory.Draft{Text: "Porto, with my cat.", RememberOptions: reply}))

	equal(t, "prompts", len(model.prompts), 1)
	fails(t, learned[0].Warning, nil, "extraction gave nothing")
	equal(t, "method", learned[1].Method, "scripted")
	texts(t, "facts", factsOf(t, v), "Ana has a cat.", "Ana lives in Porto.")
	f := learned[1].Facts[0]
	equal(t, "sources", f.DrawnFrom, []string{learned[1].Message.ID})
	equal(t, "labels", fmt.Sprint(f.Author, f.Tags, f.Attributes, f.Time), fmt.Sprint("ana", []string{"home"}, map[string]string{"a": "b"}, said))
	equal(t, "facts without a vector", must(m.Stats(t.Context())).PendingVectors, 0)
}

func TestFailedExtractionLosesNothing(t *testing.T) {
	for cause, replies := range map[string][]string{
		"extraction gave nothing": {extracted()},
		"out of credit":           nil,
		"not the JSON":            {"Sure! Here are", `{"facts":[{"ent`},
		`no "facts"`:              {`{}`, `null`},
		"no entry 7":              {`{"facts":[{"entry":7,"text":"x"}]}`, `{"facts":[{"entry":7,"text":"x"}]}`},
		"longer than 2 KiB":       {extracted(strings.Repeat("x", 3000)), extracted(strings.Repeat("x", 3000))},
	} {
		m, model := openScripted(t, replies...)
		v := m.In(red)
		l := learn(t, v, "Staging uses port 6543")
		fails(t, l.Warning, nil, "extraction gave nothing")
		fails(t, l.Warning, nil, cause)
		texts(t, cause, recalled(t, v, "staging port"), "Staging uses port 6543")
		equal(t, "facts without a vector", must(m.Stats(t.Context())).PendingVectors, 0)

		model.replies = []string{extracted("Staging's port is 6543.")}
		equal(t, "facts from sending it again", len(learn(t, v, "Staging uses port 6543").Facts), 1)
		asked := len(model.prompts)
		again := learn(t, v, "Staging uses port 6543")
		equal(t, "a third time", fmt.Sprint(again.Message.Duplicate, len(again.Facts), again.Warning, len(model.prompts)), fmt.Sprint(true, 1, nil, asked))
	}
}

func TestForgettingAMessageForgetsItsFacts(t *testing.T) {
	dir := t.TempDir()
	m := openIn(t, dir, nil)
	l := learn(t, m.In(red), "Invoices round half up. Invoices are mailed on Monday. Invoices use euros.")
	equal(t, "method and facts", fmt.Sprint(l.Method, len(l.Facts)), "rules3")
	check(m.In(red).Forget(t.Context(), l.Message.ID))
	for _, v := range []*memory.View{m.In(red), openIn(t, dir, nil).In(red)} {
		texts(t, "listed", listed(t, v, nil))
		texts(t, "recalled", recalled(t, v, "invoices"))
		a := must(v.Ask(t.Context(), "When are invoices mailed?", nil))
		equal(t, "known, hits", fmt.Sprint(a.Known, len(a.Hits)), "false 0")
	}
}

func TestAFactLastsAsLongAsItsLongestSource(t *testing.T) {
	m := open(t, nil)
	v := m.In(red)
	stated := remember(t, v, "Logs go to stdout.", memory.RememberOptions{Author: "ops", Category: "convention"})
	first := learn(t, v, "Hello! Backups run nightly.")
	must(v.Learn(t.Context(), memory.Draft{
		Text:            "Backups run nightly. Logs go to stdout. The build is red.",
		RememberOptions: memory.RememberOptions{Category: memory.CategoryTemporary},
	}))
	m.Advance(2 * day)
	must(m.Compact(t.Context(), nil))
	texts(t, "after the second message expired", factsOf(t, v), "Backups run nightly.", "Logs go to stdout.")
	f := must(v.Get(t.Context(), stated))
	equal(t, "labels of the stated fact", f.Author+" "+f.Category, "ops convention")
	check(v.Forget(t.Context(), first.Message.ID))
	texts(t, "with no message left", factsOf(t, v), "Logs go to stdout.")
}

func TestMessageChangedDuringExtractionGetsNoStaleFacts(t *testing.T) {
	for cause, change := range map[string]func(*memory.View, string) error{
		"not found": func(v *memory.View, id string) error { return v.Forget(t.Context(), id) },
		"changed meanwhile": func(v *memory.View, id string) error {
			return errOf(v.Update(t.Context(), id, memory.Edit{Text: new("I moved.")}))
		},
	} {
		m, model := openScripted(t, extracted("Red lives in Porto."))
		v := m.In(red)
		model.during = func() {
			for f, err := range v.Facts(t.Context(), nil) {
				check(change(v, must(f, err).ID))
			}
		}
		fails(t, learn(t, v, "I live in Porto.").Warning, nil, cause)
		texts(t, "facts", factsOf(t, v))
	}
}

func TestLongMessageIsReadInPartsUntilTheModelKeepsFailing(t *testing.T) {
	var long strings.Builder
	for i := range 700 {
		fmt.Fprintf(&long, "Server %d is in rack %d. ", i, i)
	}
	m, model := openScripted(t)
	l := learn(t, m.In(red), long.String())
	fails(t, l.Warning, memory.ErrLanguageModel, "out of credit")
	equal(t, "prompts to a failing model", len(model.prompts), 2)

	model.prompts = nil
	model.during = func() { model.replies = []string{extracted(fmt.Sprint("Part ", len(model.prompts)))} }
	l = learn(t, m.In(red), long.String())
	if n := len(model.prompts); n < 4 || len(l.Facts) != n || !strings.Contains(model.prompts[n-1].User, "Server 699 ") {
		t.Errorf("%d prompts gave %d facts; want a fact from each of several, and the end in the last", n, len(l.Facts))
	}

	l = learn(t, open(t, nil).In(red), long.String())
	equal(t, "facts by rule", len(l.Facts), 200)
	fails(t, l.Warning, nil, "limit of 200 facts")
}

func TestRelearnKeepsWhatStillHolds(t *testing.T) {
	v := open(t, nil).In(red)
	l := learn(t, v, "Builds run on Linux. Tests take a minute. Releases are signed.")
	learn(t, v, "Yes! Releases are signed.")

	edit := memory.Edit{Text: new("Builds run on Linux. Tests take an hour."), Tags: []string{"ci"}}
	again := must(v.Relearn(t.Context(), l.Message.ID, edit))
	texts(t, "facts", factsOf(t, v), "Tests take an hour.", "Releases are signed.", "Builds run on Linux.")
	equal(t, "id of the kept fact", again.Facts[0].ID, l.Facts[0].ID)
	texts(t, "tagged", listed(t, v, &memory.Filter{Tags: []string{"ci"}}), "Tests take an hour.", "Builds run on Linux.", *edit.Text)

	again = must(v.Relearn(t.Context(), l.Message.ID, memory.Edit{TTL: new(time.Hour)}))
	equal(t, "expiry of a fact", again.Facts[1].Expires, again.Message.Expires)
	check(v.Forget(t.Context(), l.Message.ID))
	texts(t, "after forgetting", factsOf(t, v), "Releases are signed.")
}

func TestRelearnWithAFailingModel(t *testing.T) {
	m, model := openScripted(t, extracted("Red lives in Porto."))
	v := m.In(red)
	id := learn(t, v, "I live in Porto.").Message.ID
	fails(t, errOf(m.In(blue).Relearn(t.Context(), id, memory.Edit{Text: new("x")})), memory.ErrNotFound, id)
	fails(t, errOf(v.Relearn(t.Context(), id, memory.Edit{Text: new(" ")})), memory.ErrInvalid, "blank")
	equal(t, "prompts", len(model.prompts), 1)

	must(v.Relearn(t.Context(), id, memory.Edit{Text: new("I live in Porto.")}))
	texts(t, "with the same text", factsOf(t, v), "Red lives in Porto.")
	l := must(v.Relearn(t.Context(), id, memory.Edit{Text: new("I live in Oslo.")}))
	fails(t, l.Warning, memory.ErrLanguageModel, "extraction gave nothing")
	texts(t, "with another", listed(t, v, nil), "I live in Oslo.")
}
