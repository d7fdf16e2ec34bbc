package capture

import (
	"math"
	"strings"
	"unicode"
)

const (
	maxSentence = 500 // bytes; a longer one is not a statement that stands alone
	minWords    = 4

	plainScore   = 0.4  // of a statement of how things are that no cue marks
	listedScore  = 0.75 // of an item under a title such as "Conventions"
	supportBonus = 0.1  // for each of a reason, a general scope and a second cue
	bestScore    = 0.95
)

// judge returns the sort of a sentence and how noteworthy it is.
func judge(sentence string, p paragraph) (Sort, float64) {
	sentence = withoutEmphasis(sentence)
	if p.under.tentative || !isProse(sentence) {
		return Note, 0
	}
	r, words := rules(), tokenize(sentence)
	sort, score, cues := Note, 0.0, 0
	for _, c := range r.cues {
		if c.phrases.match(words) {
			if cues++; c.score > score {
				sort, score = c.sort, c.score
			}
		}
	}
	if p.listed && p.under.sort != Note {
		sort, score = p.under.sort, max(score, listedScore)
	}
	switch {
	case r.vetoes.match(words):
		score = 0
	case sort != Decision && r.passing.match(words):
		score = 0
	case score == 0 && len(words) > minWords && r.present.match(words):
		return Note, plainScore
	}
	if score == 0 {
		if r.reports.match(words) {
			return Report, 0
		}
		return Note, 0
	}
	for _, supported := range []bool{r.reasons.match(words), r.scopes.match(words), cues > 1} {
		if supported {
			score += supportBonus
		}
	}
	return sort, min(math.Round(100*score)/100, bestScore)
}

// isProse reports whether text could be a whole statement, rather than a question, a lead-in, code or a log line.
func isProse(text string) bool {
	end := strings.TrimRight(text, `*")_ `)
	if len(text) > maxSentence || end == "" || strings.ContainsAny(end[len(end)-1:], "?:{;!") || strings.HasSuffix(end, "...") || strings.HasSuffix(end, "…") {
		return false
	}
	if first := []rune(text)[0]; !unicode.IsLetter(first) && first != '`' {
		return false
	}
	symbols, inCode := 0, false
	for _, r := range text {
		if inCode = inCode != (r == '`'); !inCode && strings.ContainsRune("{}[]=<>|\\\t", r) {
			symbols++
		}
	}
	return symbols < 3 && len(strings.Fields(text)) >= minWords
}
