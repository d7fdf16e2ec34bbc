package memory_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
	"github.com/memory/memory/memorytest"
	"github.com/memory/memory/store"
)

func importInto(t testing.TB, m *memorytest.Memory, scope memory.Scope, lines ...string) (memory.Imported, error) {
	return m.Import(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &memory.ImportOptions{Scope: scope})
}

// tally gives the facts added and present, and the records in conflict and rejected.
func tally(r memory.Imported) [4]int { return [4]int{r.Added, r.Present, r.Conflicts, r.Rejected} }

func everyFact(t testing.TB, v *memory.View, filter *memory.Filter) (facts []memory.Fact) {
	for f, err := range v.Facts(t.Context(), filter) {
		facts = append(facts, must(f, err))
	}
	return facts
}

// threadOf returns each member as its position and text, in order.
func threadOf(t testing.TB, v *memory.View, name string) (members []string) {
	facts := everyFact(t, v, &memory.Filter{Thread: name})
	slices.SortFunc(facts, func(a, b memory.Fact) int { return a.Position - b.Position })
	for _, f := range facts {
		members = append(members, fmt.Sprint(f.Position, " ", f.Text))
	}
	return members
}

func TestImportHonoursAFactsFields(t *testing.T) {
	m := open(t, nil)
	result := must(importInto(t, m, red, `{"id": "D1:1", "text": "Kiwis ripen late.", "author": "bo", "time": "2023-05-08 13:56", "thread": "s1",`+
		`"tags": "a, b", "category": " fruit ", "kind": "Fact", "attributes": {"n": 1}, "createdAt": "2029-01-01", "last_accessed": "2029-12-22", "group": "g"}`))
	equal(t, "ignored", result.Ignored, []string{"group"})
	got := everyFact(t, m.In(red), nil)[0]
	created := time.Date(2029, 1, 1, 0, 0, 0, 0, time.UTC)
	equal(t, "the fact", got, memory.Fact{
		ID: uuid.MustParse(got.ID).String(), Text: "Kiwis ripen late.", Kind: memory.KindFact, Category: "fruit", Tags: []string{"a", "b"},
		Attributes: map[string]string{"n": "1"}, Owners: []memory.Owner{{Level: memory.Agent, Name: "red"}}, Author: "bo", Agent: "red",
		Time: time.Date(2023, 5, 8, 13, 56, 0, 0, time.UTC), SourceID: "D1:1", Thread: "s1", Position: 1,
		Relevance: got.Relevance, Tier: memory.Hot, Created: created, Updated: created, LastAccessed: m.Now().Add(-10 * day), AccessCount: 1,
		Base: 1, BaseSince: time.Date(2029, 12, 22, 0, 0, 0, 0, time.UTC),
	})
	equal(t, "relevance after ten days", math.Round(got.Relevance*1000), 715)
	texts(t, "recalled", recalled(t, m.In(red), "kiwis"), got.Text)
}

func TestImportedIDsNeverCollide(t *testing.T) {
	for _, id := range []string{`1`, `"D1:1"`, `"0c5b4a56-7f0e-4f0a-9c1d-3a1f6f0f8a11"`} {
		m := open(t, nil)
		line := `{"id": ` + id + `, "text": "Lint before commit."}`
		for _, want := range [][4]int{{1, 0, 0, 0}, {0, 1, 0, 0}} {
			equal(t, "red's import", tally(must(importInto(t, m, red, line))), want)
			equal(t, "blue's import", tally(must(importInto(t, m, blue, line))), want)
		}
		check(m.In(red).Forget(t.Context(), everyFact(t, m.In(red), nil)[0].ID))
		texts(t, "blue's facts", listed(t, m.In(blue), nil), "Lint before commit.")
	}
	m := open(t, nil)
	must(importInto(t, m, red, `{"id": 1, "text": "from one file"}`))
	must(importInto(t, m, red, `{"id": 1.0, "text": "from another"}`, `{"text": "a conclusion", "drawn_from": [1]}`))
	facts := everyFact(t, m.In(red), nil)
	equal(t, "the conclusion's source, of three facts", []any{facts[0].DrawnFrom, len(facts)}, []any{[]string{facts[1].ID}, 3})
}

func TestBadRecordsAreNamedAndTheRestIsStored(t *testing.T) {
	m := open(t, nil)
	bad := map[string]string{
		`{"text": "cut`: "not valid JSON", `plain words`: "not a JSON object", `{"txet": "a"}`: `no "text"`, `{"text": " "}`: "blank",
		`{"text": "a", "time": "01/02/2030"}`: "day or the month", `{"text": "a", "kind": "poem"}`: "unknown kind",
		`{"text": "a", "owners": [{"level": "world", "name": "x"}]}`: "unknown level", `{"text": "a", "importance": 7}`: "between 0 and 1",
		`{"text": "a", "vector_model": "m", "dimensions": 1, "vectors": "AAAAAA=="}`: "unit length",
		`{"text": "` + strings.Repeat("a", memory.MaxText+1) + `"}`:                  "1 MiB",
	}
	for line, cause := range bad {
		result, err := importInto(t, m, red, `{"text": "before"}`, ``, line, `{"text": "after"}`)
		fails(t, err, memory.ErrInvalid, cause)
		equal(t, cause, []any{result.Added + result.Present, result.Rejected, result.Skipped[0].Line, result.Complete}, []any{2, 1, 3, true})
	}
	texts(t, "stored", listed(t, m.In(red), nil), "after", "before")

	result, err := importInto(t, m, red, strings.Repeat("junk\n", 5000))
	fails(t, err, memory.ErrInvalid, "gave up")
	equal(t, "rejected, and the last line", [2]int{result.Rejected, result.Line}, [2]int{1000, 1000})
	fails(t, errOf(importInto(t, m, red, "\x89PNG\r\n\x1a\n\x00\x00")), memory.ErrInvalid, "not UTF-8")
	fails(t, errOf(importInto(t, m, memory.Scope{}, `{"text": "a"}`)), memory.ErrInvalid, "no scope")
}

func TestAnImportedUsersFactNeverFallsToAWiderOwner(t *testing.T) {
	const lines = `{"text": "Keeps bees.", "user_id": 7, "agentId": "support"}` + "\n" + `{"text": "Is brief.", "agent_id": "support", "user_id": null}`
	m := open(t, nil)
	must(importInto(t, m, red, lines))
	texts(t, "the import's scope", listed(t, m.In(red), nil))
	texts(t, "the agent's", listed(t, m.In(memory.Scope{Agent: "support"}), nil), "Is brief.")
	f := everyFact(t, m.In(memory.Scope{User: "7"}), nil)[0]
	equal(t, "the user's, its author and its writer", []string{f.Text, f.Author, f.Agent}, []string{"Keeps bees.", "7", "support"})
	fails(t, errOf(importInto(t, m, red, `{"text": "x", "user_id": "a\nb"}`)), memory.ErrInvalid, "control character")

	must(m.Import(t.Context(), strings.NewReader(lines), &memory.ImportOptions{Scope: red, IgnoreOwners: true}))
	texts(t, "with IgnoreOwners", listed(t, m.In(red), nil), "Is brief.", "Keeps bees.")
}

func TestAListingImports(t *testing.T) {
	from := open(t, policy(func(p *memory.Policy) { p.MaxActive = 2 }))
	furnish(t, from)
	must(from.Compact(t.Context(), nil))
	want := everyFact(t, from.In(red), nil)
	listing := string(must(json.MarshalIndent(want, "", "  ")))

	to := open(t, &memory.Options{Now: from.Now})
	equal(t, "the import", must(importInto(t, to, blue, listing)).Ignored, nil)
	for _, f := range want {
		got := must(to.In(red).Get(t.Context(), f.ID))
		if math.Abs(got.Relevance-f.Relevance) < 1e-9 {
			got.Relevance = f.Relevance
		}
		if f.Tier == memory.Cold { // its curve is restated from now, so that no purge is due
			got.Base, got.BaseSince = f.Base, f.BaseSince
		}
		if f.Thread == "run" { // the shared step has the position of the project's own
			got.Position = f.Position
		}
		equal(t, "a fact", got, f)
	}
	must(to.Import(t.Context(), strings.NewReader(listing), &memory.ImportOptions{Scope: memory.Scope{User: "bo"}, IgnoreOwners: true}))
	equal(t, "facts of another owner", len(listed(t, to.In(memory.Scope{User: "bo"}), nil)), len(want))
}

func TestImportKeepsWhatTheStoreHas(t *testing.T) {
	ctx := t.Context()
	from, to := open(t, policy(func(p *memory.Policy) { p.DecayRate = 0.5 })), open(t, &memory.Options{NewID: uuid.NewString})
	for m, word := range map[*memorytest.Memory]string{from: "theirs", to: "ours"} {
		v := m.In(red)
		remember(t, v, word+" one", memory.RememberOptions{Thread: "run"})
		remember(t, v, word+" two", memory.RememberOptions{Thread: "run"})
		remember(t, v, "Both know this.", memory.RememberOptions{Tags: []string{word}, Replaces: remember(t, v, word+" earlier")})
		must(v.Ingest(ctx, "same.md", strings.NewReader("Same."), nil))
		must(v.Ingest(ctx, "spec.md", strings.NewReader(strings.Repeat("# H\n\n"+word+"\n\n", len(word)-3)), nil))
		must(v.UpdateBlocks(ctx, func(b *memory.Blocks) { b.Task.Title = word }))
	}
	export, v := exportOf(t, from, memory.ExportOptions{}), to.In(red)
	const conflicts = 5 // the policy, three chunks and the blocks
	equal(t, "the import", tally(must(importInto(t, to, blue, export))), [4]int{3, 2, conflicts, 0})
	equal(t, "a second one", tally(must(importInto(t, to, blue, export))), [4]int{0, 5, conflicts, 0})

	remember(t, v, "next", memory.RememberOptions{Thread: "run"})
	texts(t, "the run", threadOf(t, v, "run"), "1 ours one", "2 ours two", "3 theirs one", "4 theirs two", "5 next")
	texts(t, "the document", threadOf(t, v, "spec.md"), "1 # H\n\nours")
	equal(t, "the task", must(v.Blocks(ctx)).Task.Title, "ours")
	equal(t, "the policy", must(to.Stats(ctx)).Policy, *memory.DefaultPolicy())
	both := everyFact(t, v, &memory.Filter{Tags: []string{"ours", "theirs"}})
	equal(t, "facts with both tags, and the version before", []any{len(both), must(v.History(ctx, both[0].ID))[0].Text}, []any{1, "ours earlier"})

	edited := everyFact(t, v, &memory.Filter{Thread: "run"})[1].ID
	must(v.Update(ctx, edited, memory.Edit{Text: new("edited")}))
	result := must(importInto(t, to, blue, export))
	equal(t, "after an edit", result.Skipped[1], memory.Skipped{Line: 3, Conflict: true, Reason: "the store keeps its own version of fact " + edited + ", which differs in its text"})
	equal(t, "the edit", must(v.Get(ctx, edited)).Text, "edited")
}

func TestHistoryStaysWholeWhenItsIDsAreTaken(t *testing.T) {
	from, to := open(t, nil), open(t, nil) // both count their ids from 1
	remember(t, from.In(red), "new", memory.RememberOptions{Replaces: remember(t, from.In(red), "old")})
	taken := remember(t, to.In(blue), "blue new", memory.RememberOptions{Replaces: remember(t, to.In(blue), "blue old")})
	must(importInto(t, to, red, exportOf(t, from, memory.ExportOptions{})))
	for scope, id := range map[memory.Scope]string{red: everyFact(t, to.In(red), nil)[0].ID, blue: taken} {
		history := must(to.In(scope).History(t.Context(), id))
		equal(t, scope.Agent+"'s versions", len(history), 2)
		equal(t, "their links", [2]string{history[0].ReplacedBy, history[1].Replaces}, [2]string{history[1].ID, history[0].ID})
	}
}

func manyLines(n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf(`{"text": "step %d", "thread": "run"}`, i%7), fmt.Sprintf(`{"text": "fact %d"}`, i%(n/2)))
	}
	return lines
}

func TestADryRunCountsTheSameAndChangesNothing(t *testing.T) {
	dir := t.TempDir()
	m := openIn(t, dir, &memory.Options{Embedder: embed.None})
	remember(t, m.In(red), "fact 1")
	before, input := contentsOf(t, dir), strings.Join(manyLines(1100), "\n")
	dry := must(m.Import(t.Context(), strings.NewReader(input), &memory.ImportOptions{Scope: red, DryRun: true}))
	equal(t, "the store", contentsOf(t, dir), before)
	equal(t, "the real run", must(importInto(t, m, red, input)), dry)
	equal(t, "its counts", tally(dry), [4]int{1649, 551, 0, 0})
}

func TestAFailedImportSaysHowFarItCame(t *testing.T) {
	dir, commits, full := t.TempDir(), 0, errors.New("disk full")
	m := openIn(t, dir, &memory.Options{Store: &hookedStore{openStore(t, dir), func(_ context.Context, b store.Batch) error {
		if len(b.Records) > 0 {
			if commits++; commits == 2 {
				return full
			}
		}
		return nil
	}}})
	lines := manyLines(400)
	result, err := importInto(t, m, red, lines...)
	fails(t, err, full, "import")
	equal(t, "stored, and the last line", [2]int{len(contentsOf(t, dir).Records), result.Line}, [2]int{result.Added, 256})
	equal(t, "facts after another go", result.Added+must(importInto(t, m, red, lines...)).Added, 600)
}

func TestImportsAndWritersShareAThread(t *testing.T) {
	m := open(t, nil)
	var lines []string
	for i := range 600 {
		lines = append(lines, fmt.Sprintf(`{"text": "imported %d", "thread": "run", "position": %d}`, i, i+1))
	}
	var writers sync.WaitGroup
	for range 2 {
		writers.Go(func() { must(importInto(t, m, red, lines...)) })
	}
	for range 20 {
		remember(t, m.In(red), "live", memory.RememberOptions{Thread: "run"})
	}
	writers.Wait()
	positions := map[int]bool{}
	members := everyFact(t, m.In(red), nil)
	for _, f := range members {
		positions[f.Position] = true
	}
	equal(t, "members and positions", [2]int{len(members), len(positions)}, [2]int{620, 620})
}

func TestImportWithoutTheModelWarnsAndLeavesAnIndex(t *testing.T) {
	dir := t.TempDir()
	m := openIn(t, dir, &memory.Options{Embedder: &riggedEmbedder{rig: unplugged}})
	fails(t, must(importInto(t, m, red, manyLines(100)...)).Warning, embed.ErrUnavailable, "unplugged")
	check(m.Close())
	s := openStore(t, dir)
	defer s.Close()
	equal(t, "a cached index", must(s.Cached(t.Context(), store.Owner{Level: "agent", Name: "red"}, []string{"index/keywords"}))[0] != nil, true)
}

// checkImportRules imports an input twice, and then the store's export into another.
func checkImportRules(t *testing.T, input string) {
	keywords := &memory.Options{Embedder: embed.None, NewID: uuid.NewString}
	m, other := memorytest.New(t, keywords), memorytest.New(t, keywords)
	defer m.Close()
	defer other.Close()
	remember(t, m.In(red), "a", memory.RememberOptions{Thread: "t"})
	first, err := importInto(t, m, red, input)
	if err != nil && !errors.Is(err, memory.ErrInvalid) {
		t.Fatalf("import of %q: %v", input, err)
	}
	second, _ := importInto(t, m, red, input)
	equal(t, fmt.Sprintf("facts added and records rejected by a second import of %q", input), [2]int{second.Added, second.Rejected}, [2]int{0, first.Rejected})
	export := exportOf(t, m, memory.ExportOptions{Vectors: true})
	equal(t, "facts that the export restores", must(importInto(t, other, blue, export)).Added, first.Added+1)
	positions := map[int]bool{}
	for _, f := range everyFact(t, m.In(red).At(""), &memory.Filter{Thread: "t"}) {
		if len(f.Owners) == 1 && positions[f.Position] && !strings.Contains(input, "memory-export") {
			t.Errorf("position %d is given twice by %q", f.Position, input)
		}
		positions[f.Position] = true
	}
}

func TestImportIsSafeToRepeat(t *testing.T) {
	fields := []string{
		`"id": 1`, `"id": 2`, `"id": "0c5b4a56-7f0e-4f0a-9c1d-3a1f6f0f8a11"`, `"thread": "t"`, `"thread": "t", "position": 1`, `"thread": "t", "position": 3`,
		`"source_id": "s"`, `"kind": "chunk"`, `"replaces": 1`, `"replaced_by": 2`, `"expires_at": "2001-01-01"`, `"created_at": "2020-01-01"`,
		`"category": "temporary"`, `"tags": ["x"]`, `"owners": [{"level": "agent", "name": "red"}, {"level": "user", "name": "u"}]`,
	}
	line := rapid.Custom(func(t *rapid.T) string {
		chosen := rapid.SliceOfN(rapid.SampledFrom(fields), 0, 4).Draw(t, "fields")
		return "{" + strings.Join(append(chosen, rapid.SampledFrom([]string{`"text": "a"`, `"text": "A"`, `"text": "b"`}).Draw(t, "text")), ", ") + "}"
	})
	for seed := range 150 {
		checkImportRules(t, strings.Join(rapid.SliceOfN(line, 1, 8).Example(seed), "\n"))
	}
}

func FuzzImport(f *testing.F) {
	m := memorytest.New(f, &memory.Options{Embedder: embed.None})
	furnish(f, m)
	export := exportOf(f, m, memory.ExportOptions{})
	lines := strings.SplitAfter(export, "\n")
	for i := 1; i < len(lines); i += 2 {
		f.Add(lines[0] + lines[i])
	}
	f.Add(`[{"id": 1, "text": "a", "thread": "t", "position": "2", "time": "May 8, 2023 1:56 PM"}, {"text": "b", "replaces": 1, "relevance": 0.2}]`)
	f.Fuzz(checkImportRules)
}
