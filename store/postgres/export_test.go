package postgres

import (
	"slices"
	"testing"
)

// AddMigrations appends to the released migrations until restore is called.
func AddMigrations(t *testing.T, scripts ...string) (restore func()) {
	released := migrations
	migrations = slices.Concat(released, scripts)
	restore = func() { migrations = released }
	t.Cleanup(restore)
	return restore
}
