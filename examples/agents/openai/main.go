// Openai is a tool-calling agent with a memory, on openai-go.
//
//	go run ./openai -url http://localhost:11434/v1 -model qwen3 "Remember that we deploy on Tuesdays"
package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/memory/memory/agent"
	"github.com/memory/memory/examples/agents/internal/cli"
)

func main() { cli.Main(solve) }

func solve(ctx context.Context, a *agent.Agent, model cli.Model, task string) (string, error) {
	known, err := a.Load(ctx, task, nil)
	if err != nil {
		return "", err
	}
	chat := openai.ChatCompletionNewParams{
		Model: model.Name,
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.SystemMessage(cli.Instructions + known.Text),
			openai.UserMessage(task),
		},
	}

	tools := a.Tools()
	for _, t := range tools {
		function := openai.FunctionDefinitionParam{Name: t.Name, Description: openai.String(t.Description)}
		if err := json.Unmarshal(t.InputSchema, &function.Parameters); err != nil {
			return "", err
		}
		chat.Tools = append(chat.Tools, openai.ChatCompletionFunctionTool(function))
	}

	client := openai.NewClient(option.WithBaseURL(model.URL), option.WithAPIKey(model.Key))
	for range cli.MaxTurns {
		response, err := client.Chat.Completions.New(ctx, chat)
		if err != nil {
			return "", err
		}
		if len(response.Choices) == 0 {
			return "", errors.New("the model gave no reply")
		}
		reply := response.Choices[0].Message
		if len(reply.ToolCalls) == 0 {
			return reply.Content, nil
		}
		chat.Messages = append(chat.Messages, reply.ToParam())
		for _, call := range reply.ToolCalls {
			result := cli.Call(ctx, tools, call.Function.Name, call.Function.Arguments)
			chat.Messages = append(chat.Messages, openai.ToolMessage(result, call.ID))
		}
	}
	return "", errors.New("the model did not stop calling tools")
}
