package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A LanguageModel writes the reply to a prompt. Package llm has one for
// OpenAI-compatible servers. It must be safe for concurrent use.
type LanguageModel interface {
	// Complete returns the whole reply, or an error if it was refused or cut
	// short. Timeouts and retries of the transport are its own business.
	Complete(ctx context.Context, p Prompt) (Completion, error)
}

// A Prompt is one request to a [LanguageModel].
type Prompt struct {
	Job    Job // so that each job can go to its own model
	System string
	User   string
	Schema json.RawMessage // the JSON Schema of the reply, which is checked whether or not the model heeds it
}

// A Completion is a [LanguageModel]'s reply.
type Completion struct {
	Text  string // JSON, with nothing around it
	Model string // the name of the model that wrote it
}

// A Job is what a prompt is for.
type Job string

// The jobs that a memory has for a language model.
const (
	JobExtract   Job = "extract"   // for [View.Learn]
	JobAnswer    Job = "answer"    // for [View.Ask]
	JobSummarize Job = "summarize" // for [View.Resume]
)

// ErrLanguageModel means the language model failed, or twice gave a reply that could not be used.
var ErrLanguageModel = errors.New("language model failed")

// consult returns the model's reply, once check has accepted it, and the model's name.
func consult[T any](ctx context.Context, model LanguageModel, p Prompt, check func(*T) error) (reply T, name string, err error) {
	for range 2 {
		completion, failure := model.Complete(ctx, p)
		if failure != nil {
			return *new(T), "", fmt.Errorf("%w: %w", ErrLanguageModel, failure)
		}
		reply = *new(T)
		if len(completion.Text) > MaxText || json.Unmarshal([]byte(completion.Text), &reply) != nil {
			err = errors.New("it is not the JSON that was asked for")
		} else if err = check(&reply); err == nil {
			return reply, completion.Model, nil
		}
		p.System += "\nYour last reply was refused: " + err.Error() + "."
	}
	return *new(T), "", fmt.Errorf("%w: its reply was refused: %w", ErrLanguageModel, err)
}

// entrySchema is the JSON Schema of an entry's number, from 1 to n.
func entrySchema(n int) string {
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i + 1)
	}
	return `{"type":"integer","enum":[` + strings.Join(numbers, ",") + `]}`
}

func checkEntry(number, n int) error {
	if number < 1 || number > n {
		return fmt.Errorf("there is no entry %d", number)
	}
	return nil
}
