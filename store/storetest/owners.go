package storetest

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/memory/memory/store"
)

// race runs fn on several handles at once.
func (s *subject) race(writers int, fn func(writer int, handle store.Store)) {
	handles := make([]store.Store, writers)
	for i := range handles {
		handles[i] = s.open()
	}
	var wg sync.WaitGroup
	for i, handle := range handles {
		wg.Go(func() { fn(i, handle) })
	}
	wg.Wait()
}

func ownersAreLiteral(s *subject) {
	owners := []store.Owner{{Level: "a", Name: "B"}, {Level: "a", Name: `b "%_\{},@`}, {Level: "a", Name: "b:c"},
		{Level: "a b", Name: "c"}, {Level: "a+b", Name: "c"}, {Level: "a:b", Name: "c"}}
	for i, o := range owners {
		s.apply(records(record(fmt.Sprint(i), o)))
		got, _ := s.changes(o, 0, 10)
		s.equal(fmt.Sprint("the changes of ", o), got, fmt.Sprint("+", i))
	}
	jumbled := append(slices.Clone(owners), owners[0])
	slices.Reverse(jumbled)
	s.apply(records(record("all", jumbled...)))
	s.equal("links", s.get("all").Links, owners)
}

func oneWriterWinsAKey(s *subject) {
	const keys = 10
	var won atomic.Int64
	s.race(4, func(writer int, handle store.Store) {
		for i := range keys {
			r := record(fmt.Sprint(writer, "/", i), red)
			r.Key = fmt.Sprint(i)
			if err := handle.Apply(s.Context(), records(r)); err == nil {
				won.Add(1)
			} else if !errors.Is(err, store.ErrStale) {
				s.Error(err)
			}
		}
	})
	s.equal("writes that succeeded", won.Load(), int64(keys))
}

func crossedWritersFinish(s *subject) {
	s.race(4, func(writer int, handle store.Store) {
		for i := range 10 {
			id, fresh := fmt.Sprint(writer, "/", i), store.Owner{Level: "user", Name: fmt.Sprint(i)}
			b := records(record(id+"a", red), record(id+"b", fresh), record(id+"c", blue))
			if writer%2 == 0 {
				slices.Reverse(b.Records)
			}
			if err := handle.Apply(s.Context(), b); err != nil {
				s.Error(err)
			}
		}
	})
}

func emptyDataIsNotNil(s *subject) {
	s.apply(store.Batch{
		Values: []store.Value{{Owner: red, Key: "empty", Data: []byte{}}},
		Cache:  []store.CacheEntry{{Owner: red, Key: "empty", Data: []byte{}}},
	})
	s.apply(values(s.values(red, "")...))
	s.equal("values after writing back an empty one", len(s.values(red, "")), 1)
	entries, err := s.Cached(s.Context(), red, []string{"empty", "missing"})
	s.ok(err)
	s.equal("entries that exist", []bool{entries[0] != nil, entries[1] != nil}, []bool{true, false})
}
