package rank

import (
	"cmp"
	"math"
	"slices"
)

// A Feature is one thing that is measured about a candidate.
type Feature int

// A record in a thread is judged with its neighbours. One that stands alone has
// only its own words, which therefore have weights of their own.
const (
	Meaning       Feature = iota // similarity to the query
	Keywords                     // BM25, as a share of the query's weight
	Alone                        // has no neighbours
	MeaningAlone                 // Meaning, if Alone
	KeywordsAlone                // Keywords, if Alone
	AllKeywords                  // the square of the share of the query's weight that it has
	WordParts                    // has a longer or shorter form of a keyword
	Identifier                   // has a rare identifier from the query

	NearbyKeywords  // Keywords, counting those of its neighbours
	BestPassage     // NearbyKeywords, as a share of the best candidate's
	FirstMention    // the keywords that the records just before it lack
	AnswersMeaning  // follows a question that is like the query
	AnswersKeywords // follows a question with its keywords
	EarlierMeaning  // the record two before it is like the query
	ThreadMeaning   // the best similarity in its thread
	ThreadKeywords  // the share of the query's weight that its thread has

	OtherAuthor  // the query names authors, and it is neither by nor about one
	SecondAuthor // nor by or about the first of them
	NearPeriod   // 1 if it dates from the period that the query names, less with distance
	RefersPeriod // or speaks of it, as by "last week"
	TellsWhen    // the query asks when, and it speaks of a time
	TellsName    // the query asks who, where or which, and it has a name

	Length    // these describe a member of a thread, whatever the query
	Opening   // is near the start of its thread
	Question  // ends in a question
	Names     // has names
	Specifics // has a time or a number

	Freshness // decay; 0 when fresh, down to -1

	FeatureCount
)

func (f Feature) String() string {
	return [FeatureCount]string{
		Meaning: "meaning", Keywords: "keywords", Alone: "alone", MeaningAlone: "meaning alone",
		KeywordsAlone: "keywords alone", AllKeywords: "all keywords", WordParts: "word parts", Identifier: "identifier",
		NearbyKeywords: "nearby keywords", BestPassage: "best passage", FirstMention: "first mention",
		AnswersMeaning: "answers meaning", AnswersKeywords: "answers keywords", EarlierMeaning: "earlier meaning",
		ThreadMeaning: "thread meaning", ThreadKeywords: "thread keywords",
		OtherAuthor: "other author", SecondAuthor: "second author",
		NearPeriod: "near period", RefersPeriod: "refers period",
		TellsWhen: "tells when", TellsName: "tells name",
		Length: "length", Opening: "opening", Question: "question", Names: "names", Specifics: "specifics",
		Freshness: "freshness",
	}[f]
}

// Features holds a number for each [Feature]: a candidate's values, or a model's weights.
type Features [FeatureCount]float64

// Dot returns the sum of the products of w and values.
func (w *Features) Dot(values *Features) float64 {
	sum := 0.0
	for i := range w {
		sum += w[i] * values[i]
	}
	return sum
}

// signals lists the features that count, most points first.
func (w *Features) signals(values *Features) []Signal {
	var signals []Signal
	for f := range FeatureCount {
		if points := w[f] * values[f]; points != 0 {
			signals = append(signals, Signal{Name: f.String(), Value: values[f], Points: points})
		}
	}
	return withShares(signals)
}

// withShares fills in the signals' shares, and sorts them.
func withShares(signals []Signal) []Signal {
	total := 0.0
	for _, s := range signals {
		total += math.Abs(s.Points)
	}
	for i := range signals {
		signals[i].Share = share(signals[i].Points, total)
	}
	slices.SortStableFunc(signals, func(a, b Signal) int { return cmp.Compare(b.Points, a.Points) })
	return signals
}
