package capture_test

import (
	"os"
	"strings"
	"testing"

	"github.com/memory/memory/agent/internal/capture"
)

const defaultThreshold = 0.7

func isKept(sentence string, threshold float64) bool {
	for s := range capture.Statements(sentence) {
		if s.Score >= threshold {
			return true
		}
	}
	return false
}

// measure returns the share of kept sentences that deserve it, and the share of deserving ones that are kept.
func measure(t *testing.T, file string, threshold float64) (precision, recall float64) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var all, right, junk, missed float64
	for line := range strings.Lines(string(data)) {
		label, sentence, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		all++
		switch kept := isKept(sentence, threshold); {
		case kept && label == "keep":
			right++
		case kept:
			junk++
			t.Log("junk:", sentence)
		case label == "keep":
			missed++
			t.Log("missed:", sentence)
		}
	}
	precision, recall = right/(right+junk), right/(right+missed)
	t.Logf("%s at %v: %v sentences, %v kept rightly, %v wrongly, %v missed; precision %.3f, recall %.3f", file, threshold, all, right, junk, missed, precision, recall)
	return precision, recall
}

func TestPrecision(t *testing.T) {
	for _, file := range []string{"testdata/development.tsv"} {
		if precision, recall := measure(t, file, defaultThreshold); precision < 0.9 || recall < 0.5 {
			t.Errorf("%s: precision %.3f and recall %.3f, want at least 0.9 and 0.5", file, precision, recall)
		}
	}
}
