package main

import (
	"testing"

	"github.com/memory/memory/examples/agents/internal/agenttest"
)

func TestAgent(t *testing.T) { agenttest.Run(t, solve) }
