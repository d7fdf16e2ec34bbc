// Package cli is what the example agents share: their flags and their memory.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
)

// Instructions starts the system prompt. What the agent remembers follows it.
const Instructions = "You help with a software project. Save what will matter in later sessions with saveMemory.\n\n"

// MaxTurns is how many replies a model gets to finish a task.
const MaxTurns = 10

// A Model is a language model on an OpenAI-compatible server.
type Model struct{ URL, Name, Key string }

// A Solver carries out a task with a model and an agent's memory, and returns the answer.
type Solver func(ctx context.Context, a *agent.Agent, model Model, task string) (string, error)

// Main runs solve on the command line's task and prints the answer.
func Main(solve Solver) {
	log.SetFlags(0)
	answer, err := Run(context.Background(), os.Args[1:], nil, solve)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}

// Run opens the memory that args name and gives their task to solve.
func Run(ctx context.Context, args []string, opts *memory.Options, solve Solver) (string, error) {
	model := Model{Key: cmp.Or(os.Getenv("OPENAI_API_KEY"), "none")} // local servers take any key
	flags := flag.NewFlagSet("agent", flag.ExitOnError)
	flags.StringVar(&model.URL, "url", "", "an OpenAI-compatible server, such as http://localhost:11434/v1")
	flags.StringVar(&model.Name, "model", "", "a model there that can call tools")
	path := flags.String("db", "memory.db", "the memory's file")
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	if model.URL == "" || model.Name == "" || flags.NArg() == 0 {
		return "", errors.New("usage: -url URL -model NAME [-db FILE] TASK")
	}

	m, err := memory.Open(ctx, *path, opts)
	if err != nil {
		return "", err
	}
	defer m.Close()
	a := agent.New(m.In(memory.Scope{Project: "shop", Agent: "assistant"}), nil)
	return solve(ctx, a, model, strings.Join(flags.Args(), " "))
}

// Call runs the tool that a model asked for. A failure is a result too, so that the model can try again.
func Call(ctx context.Context, tools []agent.Tool, name, arguments string) string {
	for _, tool := range tools {
		if tool.Name != name {
			continue
		}
		result, err := tool.Call(ctx, json.RawMessage(arguments))
		if err != nil {
			return "error: " + err.Error()
		}
		return string(result)
	}
	return "error: there is no tool named " + name
}
