package memory

import (
	"cmp"
	"context"
	"encoding/json"
)

// statePrefix keeps callers' keys apart from the library's own.
const statePrefix = "state/"

// State returns the JSON that the view's home keeps under a key, or nil. State
// is for small things that are never searched and never fade, such as counts. Keys
// that start with "agent/" are package agent's.
func (v *View) State(ctx context.Context, key string) (state json.RawMessage, err error) {
	defer wrap(&err, "read state")
	if err := cmp.Or(v.err, checkKey("the key", key)); err != nil {
		return nil, err
	}
	_, err = loadValue(ctx, v.m.store, v.home, statePrefix+key, &state)
	return state, err
}

// UpdateState replaces the state under a key with what update makes of it: up
// to 1 MiB of JSON, or nil to delete it. Update runs again if another writer
// came first, so it should have no side effects.
func (v *View) UpdateState(ctx context.Context, key string, update func(json.RawMessage) (json.RawMessage, error)) (err error) {
	defer wrap(&err, "update state")
	home, err := v.writableOwner("")
	if err := cmp.Or(err, checkKey("the key", key)); err != nil {
		return err
	}
	_, err = v.m.write(ctx, func(t *txn) error {
		return editValue(t, home, statePrefix+key, nil, func(state *json.RawMessage) (err error) {
			if *state, err = update(*state); err != nil || *state == nil {
				return err
			}
			if !json.Valid(*state) {
				return invalid("the state is not JSON")
			}
			return checkString("the state", string(*state), MaxText)
		})
	})
	return err
}
