package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

const (
	days        = 365
	factsPerDay = 6
	needsPerDay = 5

	lastingShare = 0.1 // of the facts; the rest pass
	passingDays  = 7.0 // in which the need for a passing fact falls to a third
)

// A workday is what an agent needs from its memory that day, and then learns.
type workday struct {
	day    int
	needs  []int // numbers of earlier facts
	learns []int
}

// newYear draws a year of weekdays. It knows nothing of the memory under test.
// A need is for a lasting fact with the given chance, by a heavy-tailed
// popularity that never fades; otherwise it is for a recent passing fact.
func newYear(seed uint64, lastingNeeds float64) []workday {
	random := rand.New(rand.NewPCG(seed, 0))
	var year []workday
	var born []int
	var popularity []float64 // 0 for a passing fact
	for day := range days {
		if day%7 >= 5 {
			continue
		}
		today := workday{day: day}
		passing := make([]float64, len(born))
		for i := range born {
			if popularity[i] == 0 {
				passing[i] = math.Exp(-float64(day-born[i]) / passingDays)
			}
		}
		for range needsPerDay {
			weights := passing
			if random.Float64() < lastingNeeds {
				weights = popularity
			}
			if fact, ok := draw(random, weights); ok {
				today.needs = append(today.needs, fact)
			}
		}
		for range factsPerDay {
			today.learns, born, popularity = append(today.learns, len(born)), append(born, day), append(popularity, 0)
			if random.Float64() < lastingShare {
				popularity[len(born)-1] = 1 / (0.01 + random.Float64())
			}
		}
		year = append(year, today)
	}
	return year
}

func draw(random *rand.Rand, weights []float64) (int, bool) {
	var total float64
	for _, w := range weights {
		total += w
	}
	left := random.Float64() * total
	for i, w := range weights {
		if left -= w; left < 0 {
			return i, true
		}
	}
	return 0, false
}

// name is the word that finds one fact and no other.
func name(fact int) string { return fmt.Sprintf("%05d", fact) }

func text(fact int) string {
	return "Module " + name(fact) + " keeps its settings next to the code that reads them"
}
