package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
)

const ownerID = `(SELECT id FROM owners WHERE level = ? AND name = ?)`

// read runs fn, which must run a single statement or begin a transaction, and returns its result.
func read[T any](ctx context.Context, s *sqliteStore, fn func(*conn, *T) error) (T, error) {
	var result, zero T
	err := s.readers.use(ctx, func(c *conn) error {
		result = zero
		return fn(c, &result)
	})
	if err != nil {
		return zero, err
	}
	return result, nil
}

// jsonArray passes a list as one argument, for json_each.
func jsonArray[T string | int64](list []T) string {
	data, _ := json.Marshal(list) // strings and numbers always encode
	return string(data)
}

// selection returns a query for the sequence numbers that q selects.
func (q Lookup) selection() (string, []any) {
	switch {
	case q.IDs != nil:
		return `SELECT seq FROM records WHERE id IN (SELECT value FROM json_each(?))`, []any{jsonArray(q.IDs)}
	case q.Seqs != nil:
		return `SELECT value FROM json_each(?)`, []any{jsonArray(q.Seqs)}
	case q.Keys != nil:
		return `SELECT record FROM links INDEXED BY links_by_key
			WHERE owner = ` + ownerID + ` AND key IS NOT NULL AND key IN (SELECT value FROM json_each(?))`,
			[]any{q.Owner.Level, q.Owner.Name, jsonArray(q.Keys)}
	case q.NotModel != "":
		return `SELECT seq FROM records WHERE model < ? UNION ALL SELECT seq FROM records WHERE model > ? LIMIT ?`,
			[]any{q.NotModel, q.NotModel, max(q.Limit, 0)}
	}
	return `SELECT seq FROM records WHERE seq > ? ORDER BY seq LIMIT ?`, []any{q.After, max(q.Limit, 0)}
}

// errDisorder stops a caller that pages through a damaged file from going round in circles.
var errDisorder = errors.New("the file is damaged: it gave rows that were not asked for, or out of order")

// admits checks the conditions that paging relies on.
func (q Lookup) admits(r *Record) bool {
	switch {
	case q.IDs != nil || q.Seqs != nil || q.Keys != nil:
		return true
	case q.NotModel != "":
		return r.Model != q.NotModel
	}
	return r.Seq > q.After
}

func (s *sqliteStore) Records(ctx context.Context, q Lookup) ([]Record, error) {
	selection, args := q.selection()
	query := `SELECT r.*, o.level, o.name
		FROM (SELECT seq, version, ` + recordColumns + ` FROM records WHERE seq IN (` + selection + `)) r
		CROSS JOIN links l ON l.record = r.seq CROSS JOIN owners o ON o.id = l.owner
		ORDER BY r.seq`
	return read(ctx, s, func(c *conn, records *[]Record) error {
		return c.each(func(rows *sql.Rows) error {
			r := Record{Links: make([]Owner, 1)}
			if err := scanRecord(rows, &r, &r.Links[0].Level, &r.Links[0].Name); err != nil {
				return err
			}
			if !q.admits(&r) || len(*records) > 0 && r.Seq < (*records)[len(*records)-1].Seq {
				return errDisorder
			}
			if n := len(*records); n > 0 && (*records)[n-1].Seq == r.Seq {
				r.Links = append(r.Links, (*records)[n-1].Links...)
				slices.SortFunc(r.Links, compareOwners)
				*records = (*records)[:n-1]
			}
			*records = append(*records, r)
			return nil
		}, query, args...)
	})
}

func compareOwners(a, b Owner) int {
	return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(a.Name, b.Name))
}

func (s *sqliteStore) Heads(ctx context.Context, owners []Owner) ([]Head, error) {
	if owners == nil {
		return s.allHeads(ctx)
	}
	return read(ctx, s, func(c *conn, heads *[]Head) error {
		*heads = make([]Head, len(owners))
		return c.transact("BEGIN", func() error {
			for i, o := range owners {
				h := &(*heads)[i]
				h.Owner = o
				err := c.each(into(&h.Counter, &h.Epoch), `SELECT counter, epoch FROM owners WHERE level = ? AND name = ?`, o.Level, o.Name)
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (s *sqliteStore) allHeads(ctx context.Context) ([]Head, error) {
	return read(ctx, s, func(c *conn, heads *[]Head) error {
		return c.each(func(rows *sql.Rows) error {
			var h Head
			err := rows.Scan(&h.Owner.Level, &h.Owner.Name, &h.Counter, &h.Epoch)
			*heads = append(*heads, h)
			return err
		}, `SELECT level, name, counter, epoch FROM owners WHERE counter > 0 ORDER BY level, name`)
	})
}

func (s *sqliteStore) Changes(ctx context.Context, owner Owner, since int64, limit int) ([]Change, error) {
	const page = ` WHERE owner = ` + ownerID + ` AND counter > ? ORDER BY counter LIMIT ?`
	limit = max(limit, 0) // to SQLite, less would mean no limit
	args := []any{owner.Level, owner.Name, since, limit}
	changes, err := read(ctx, s, func(c *conn, changes *[]Change) error {
		put := func(rows *sql.Rows) error {
			change := Change{Record: new(Record)}
			err := scanRecord(rows, change.Record, &change.Counter)
			change.Seq = change.Record.Seq
			*changes = append(*changes, change)
			return err
		}
		left := func(rows *sql.Rows) error {
			var change Change
			err := rows.Scan(&change.Seq, &change.Counter)
			*changes = append(*changes, change)
			return err
		}
		return c.transact("BEGIN", func() error {
			err := c.each(put, `SELECT seq, version, `+recordColumns+`, counter
				FROM (SELECT record, counter FROM links`+page+`) CROSS JOIN records ON seq = record`, args...)
			if err != nil {
				return err
			}
			return c.each(left, `SELECT record, counter FROM tombstones`+page, args...)
		})
	})
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Counter, b.Counter) })
	if len(changes) > 0 && changes[0].Counter <= since {
		return nil, errDisorder
	}
	return changes[:min(len(changes), limit)], err
}

func (s *sqliteStore) Values(ctx context.Context, owner Owner, prefix string) ([]Value, error) {
	return read(ctx, s, func(c *conn, values *[]Value) error {
		// No valid UTF-8 holds the byte 0xff, so it ends the prefix's range.
		return c.each(func(rows *sql.Rows) error {
			v := Value{Owner: owner}
			err := rows.Scan(&v.Key, &v.Version, &v.Data)
			*values = append(*values, v)
			return err
		}, `SELECT key, version, data FROM state WHERE owner = `+ownerID+` AND key >= ? AND key < ? ORDER BY key`,
			owner.Level, owner.Name, prefix, prefix+"\xff")
	})
}

func (s *sqliteStore) Cached(ctx context.Context, owner Owner, keys []string) ([][]byte, error) {
	return read(ctx, s, func(c *conn, entries *[][]byte) error {
		*entries = make([][]byte, len(keys))
		return c.transact("BEGIN", func() error {
			for i, key := range keys {
				err := c.each(into((*blob)(&(*entries)[i])), `SELECT data FROM cache WHERE owner = `+ownerID+` AND key = ?`, owner.Level, owner.Name, key)
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}
