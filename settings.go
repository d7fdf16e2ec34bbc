package memory

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/memory/memory/store"
)

// wholeStore owns the values that every process applies.
var wholeStore store.Owner

const settingsKey = "settings"

// settings are kept in the store, so that all processes agree.
type settings struct {
	Policy      Policy       `json:"policy"`                // as configured
	Adjustments []Adjustment `json:"adjustments,omitempty"` // self-tuning's, oldest first
	Model       string       `json:"model,omitempty"`       // made the vectors that search compares
	Dimensions  int          `json:"dimensions,omitempty"`

	counter int64 // wholeStore's, when they were read
}

// tuned returns the policy in force.
func (s *settings) tuned() Policy {
	p := s.Policy
	if n := len(s.Adjustments); n > 0 {
		p.DecayRate, p.ColdBelow = s.Adjustments[n-1].DecayRate, s.Adjustments[n-1].ColdBelow
	}
	return p
}

// settingsAt returns settings no older than the counter.
func (m *Memory) settingsAt(ctx context.Context, counter int64) (*settings, error) {
	if known := m.settings.Load(); known != nil && known.counter == counter {
		return known, nil
	}
	s := &settings{Policy: *DefaultPolicy(), counter: counter}
	if _, err := loadValue(ctx, m.store, wholeStore, settingsKey, s); err != nil {
		return nil, err
	}
	m.settings.Store(s)
	return s, nil
}

// editSettings passes the stored settings to edit, and has t save the result.
func (t *txn) editSettings(edit func(*settings)) error {
	return editValue(t, wholeStore, settingsKey, settings{Policy: *DefaultPolicy()}, func(s *settings) error {
		edit(s)
		return nil
	})
}

// adoptPolicy saves p unless the store has it already. A new policy starts untuned.
func (m *Memory) adoptPolicy(ctx context.Context, p Policy) error {
	_, err := m.write(ctx, func(t *txn) error {
		if t.settings.Policy == p {
			return nil
		}
		return t.editSettings(func(s *settings) { s.Policy, s.Adjustments = p, nil })
	})
	return err
}

// loadValue decodes the owner's JSON value into v, which stays as it is if there is none.
func loadValue[T any](ctx context.Context, s store.Store, owner store.Owner, key string, v *T) (store.Value, error) {
	values, err := s.Values(ctx, owner, key)
	if err != nil || len(values) == 0 || values[0].Key != key {
		return store.Value{Owner: owner, Key: key}, err
	}
	return values[0], decodeValue(values[0], v)
}

func decodeValue[T any](value store.Value, v *T) error {
	if value.Data == nil {
		return nil
	}
	if err := json.Unmarshal(value.Data, v); err != nil {
		return fmt.Errorf("the stored value %q is damaged: %w", value.Key, err)
	}
	return nil
}
