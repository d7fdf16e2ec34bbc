package memory_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/memory/memory"
)

func TestRememberKeepsEveryField(t *testing.T) {
	m := open(t, nil)
	v := m.In(memory.Scope{User: "ana", Agent: "support"})
	said := time.Date(2029, 3, 1, 0, 30, 0, 0, time.FixedZone("", 13*3600))
	saved := must(v.Remember(t.Context(), "  Ana prefers\r\nemail \x00 ", &memory.RememberOptions{
		Kind: memory.KindMessage, Title: "Contact", Category: "preference", Tags: []string{"b", "a", "b"},
		Attributes: map[string]string{"ticket": "T-9"}, Time: said, Source: "chat", SourceID: "7",
		Importance: 0.5, Confidence: 0.25, Pinned: true, TTL: day, Thread: "monday",
	}))
	want := memory.Fact{
		ID: saved.ID, Text: "  Ana prefers\r\nemail \x00 ", Title: "Contact", Kind: memory.KindMessage, Category: "preference",
		Tags: []string{"b", "a"}, Attributes: map[string]string{"ticket": "T-9"}, Owners: []memory.Owner{{Level: memory.User, Name: "ana"}},
		Author: "ana", Agent: "support", Time: said.UTC(), Source: "chat", SourceID: "7", Importance: 0.5, Confidence: 0.25,
		Thread: "monday", Position: 1, Expires: m.Now().Add(day), Pinned: true, Relevance: 1, Tier: memory.Hot,
		Created: m.Now(), Updated: m.Now(), LastAccessed: m.Now(), Base: 1, BaseSince: m.Now(),
	}
	equal(t, "the saved fact", saved.Fact, want)
	equal(t, "the stored fact", must(v.Get(t.Context(), saved.ID)), want)
}

func TestLongTextIsKeptWhole(t *testing.T) {
	v := open(t, nil).In(red)
	text := strings.Repeat("ação ", 200<<10/7) + "last-word-kiwi"
	remember(t, v, text)
	if got := recalled(t, v, "last-word-kiwi"); len(got) != 1 || got[0] != text {
		t.Errorf("the last word found %d facts, want the whole text", len(got))
	}
}

func TestBadInputIsNamedAndNothingIsStored(t *testing.T) {
	v := open(t, nil).In(red)
	type options = memory.RememberOptions
	for cause, bad := range map[string]memory.Draft{
		"text is blank":           {Text: " \n\t\u200b\x00"},
		"text is not valid UTF-8": {Text: "caf\xe9"},
		"the limit is 1 MiB":      {Text: strings.Repeat("x", memory.MaxText+1)},
		`unknown level "galaxy"`:  {Text: "x", RememberOptions: options{Level: "galaxy"}},
		"names no user":           {Text: "x", RememberOptions: options{Level: memory.User}},
		`unknown kind "rumour"`:   {Text: "x", RememberOptions: options{Kind: "rumour"}},
		"a tag is blank":          {Text: "x", RememberOptions: options{Tags: []string{""}}},
		"control character":       {Text: "x", RememberOptions: options{Author: "a\nb"}},
		"importance is NaN":       {Text: "x", RememberOptions: options{Importance: math.NaN()}},
		"TTL is negative":         {Text: "x", RememberOptions: options{TTL: -1}},
		"the year 10000":          {Text: "x", RememberOptions: options{Time: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)}},
		"attribute's value":       {Text: "x", RememberOptions: options{Attributes: map[string]string{"k": "\xff"}}},
	} {
		fails(t, errOf(v.Remember(t.Context(), bad.Text, &bad.RememberOptions)), memory.ErrInvalid, cause)
		fails(t, errOf(v.RememberAll(t.Context(), []memory.Draft{{Text: "fine"}, bad})), memory.ErrInvalid, "fact 2 of 2")
	}
	fails(t, errOf(v.RememberAll(t.Context(), make([]memory.Draft, 10_001))), memory.ErrInvalid, "limit is 10000")
	texts(t, "facts", listed(t, v, nil))
}

func TestRepeatedTextReinforces(t *testing.T) {
	m := open(t, nil)
	v := m.In(red)
	id := remember(t, v, "Configuração da Straße", memory.RememberOptions{Tags: []string{"a"}, Category: "kept", TTL: 90 * day})
	m.Advance(40 * day)
	again := must(v.Remember(t.Context(), " CONFIGURAC\u0327A\u0303O\tda  strasse\n", &memory.RememberOptions{Tags: []string{"b"}, Pinned: true}))
	if !again.Duplicate || again.ID != id || again.Text != "Configuração da Straße" || again.AccessCount != 1 ||
		!again.Pinned || again.Category != "kept" || !again.Expires.IsZero() {
		t.Errorf("second Remember = %+v, want the first fact, used, pinned and permanent", again)
	}
	texts(t, "tags", again.Tags, "a", "b")

	batch := must(v.RememberAll(t.Context(), []memory.Draft{{Text: "x²"}, {Text: "x2"}, {Text: "X2"}}))
	if batch[1].Duplicate || !batch[2].Duplicate || batch[1].ID != batch[2].ID {
		t.Errorf("batch = %+v, want only the third to be a duplicate, of the second", batch)
	}
}

func TestSimilarTextIsKeptAndReported(t *testing.T) {
	v := open(t, nil).In(red)
	first := remember(t, v, "Refund jobs are safe to retry")
	remember(t, v, "Lunch is at noon")
	second := must(v.Remember(t.Context(), "Refund jobs are not safe to retry", nil))
	if second.Duplicate || len(second.Near) != 1 || second.Near[0].ID != first {
		t.Errorf("the negation = %+v, want a new fact, near the first", second)
	}
	equal(t, "hits", len(recalled(t, v, "refund jobs retry")), 2)
}

func TestThreadMembersRepeatButRetriesDoNot(t *testing.T) {
	v := open(t, nil).In(red)
	member := func(text, sourceID string) memory.Draft {
		return memory.Draft{Text: text, RememberOptions: memory.RememberOptions{Thread: "run", SourceID: sourceID}}
	}
	send := func(drafts ...memory.Draft) (outcome []string) {
		for _, s := range must(v.RememberAll(t.Context(), drafts)) {
			outcome = append(outcome, fmt.Sprint(s.Position, s.Duplicate))
		}
		return outcome
	}
	texts(t, "without ids", send(member("ok", ""), member("ok", "")), "1 false", "2 false")
	texts(t, "sharing an id", send(member("ok", "m1"), member("ok", "m1")), "3 false", "4 false")
	texts(t, "sent again, with more", send(member("ok", "m1"), member("ok", "m1"), member("done", "m1")), "3 true", "4 true", "5 false")
}

func TestFactsExpire(t *testing.T) {
	m := open(t, nil)
	v := m.In(red)
	id := remember(t, v, "The door code is 4711", memory.RememberOptions{TTL: time.Hour})
	remember(t, v, "The build is red", memory.RememberOptions{Category: memory.CategoryTemporary})
	kept := remember(t, v, "The office is closed", memory.RememberOptions{Category: memory.CategoryTemporary})
	must(v.Update(t.Context(), kept, memory.Edit{Category: new("notice")}))

	m.Advance(time.Hour)
	fails(t, errOf(v.Get(t.Context(), id)), memory.ErrNotFound, id)
	texts(t, "hits", recalled(t, v, "door code"))
	equal(t, "facts after an hour", len(listed(t, v, nil)), 2)
	m.Advance(day)
	texts(t, "facts after a day", listed(t, v, nil), "The office is closed")
	if again := must(v.Remember(t.Context(), "The door code is 4711", nil)); again.Duplicate || again.ID == id {
		t.Errorf("an expired text again = %+v, want a new fact", again)
	}
}

func TestUpdateChangesOnlyWhatItNames(t *testing.T) {
	m := open(t, nil)
	v := m.In(red)
	want := must(v.Remember(t.Context(), "Invoices are mailed as PDF", &memory.RememberOptions{
		Pinned: true, Tags: []string{"db"}, Attributes: map[string]string{"ticket": "T-9"},
	})).Fact
	m.Advance(day)
	must(v.Update(t.Context(), want.ID, memory.Edit{Text: new("Nightly backups go to tape")}))
	want.Text, want.Updated = "Nightly backups go to tape", m.Now()
	equal(t, "the fact", must(v.Get(t.Context(), want.ID)), want)
	texts(t, "the old topic", recalled(t, v, "invoices mailed PDF"))
	texts(t, "the new topic", recalled(t, v, "nightly backups"), want.Text)

	other := remember(t, v, "Invoices are mailed as PDF")
	fails(t, errOf(v.Update(t.Context(), other, memory.Edit{Text: new("nightly backups go to TAPE")})), memory.ErrConflict, want.ID)
	fails(t, errOf(v.Update(t.Context(), other, memory.Edit{Text: new(" ")})), memory.ErrInvalid, "blank")
	equal(t, "cleared tags", must(v.Update(t.Context(), want.ID, memory.Edit{Tags: []string{}})).Tags, []string{})
}

func TestDrawnFactsFollowTheirSources(t *testing.T) {
	v := open(t, nil).In(red)
	message := memory.RememberOptions{Kind: memory.KindMessage}
	from := func(ids ...string) memory.RememberOptions { return memory.RememberOptions{DrawnFrom: ids} }
	a, b := remember(t, v, "first message", message), remember(t, v, "second message", message)
	remember(t, v, "only from the first", from(a))
	remember(t, v, "from both", from(a))
	both := remember(t, v, "from both", from(b))
	remember(t, v, "also stated outright", from(a))
	remember(t, v, "also stated outright")
	facts := &memory.Filter{Kinds: []memory.Kind{memory.KindFact}}

	check(v.Forget(t.Context(), a))
	texts(t, "after forgetting one source", listed(t, v, facts), "also stated outright", "from both")
	texts(t, "the remaining sources", must(v.Get(t.Context(), both)).DrawnFrom, b)
	must(v.Update(t.Context(), b, memory.Edit{Text: new("a corrected message")}))
	texts(t, "after rewording the other", listed(t, v, facts), "also stated outright")
	fails(t, errOf(v.Remember(t.Context(), "late", new(from(a)))), memory.ErrNotFound, a)
}
