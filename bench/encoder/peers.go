package main

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/knights-analytics/hugot"

	"github.com/memory/memory/internal/catalog"
	"github.com/memory/memory/internal/hub"
	"github.com/memory/memory/internal/wordpiece"
)

//go:embed ort.py
var ortScript string

// files are the default model's, as the peers need them.
type files struct {
	full, quantized, tokenizerPath string
	tokenizer                      *wordpiece.Tokenizer
}

func fetch(ctx context.Context) files {
	path := func(name string) string {
		return must(hub.FromEnv().Fetch(ctx, hub.File{Repo: catalog.DefaultEmbedder, Path: name}))
	}
	f := files{full: path(catalog.ONNXFile), quantized: path("onnx/model_quantized.onnx"), tokenizerPath: path(catalog.TokenizerFile)}
	f.tokenizer = must(wordpiece.Open(must(wordpiece.Compile(must(os.ReadFile(f.tokenizerPath))))))
	return f
}

// An ort is a Python process that times ONNX Runtime.
type ort struct {
	version string
	in      io.WriteCloser
	out     *bufio.Reader
}

type ortRequest struct {
	Path    string
	Threads int
	IDs     [][]int32
	Load    bool // time a new session too
}

func startORT(ctx context.Context, python string) *ort {
	cmd := exec.CommandContext(ctx, python, "-c", ortScript)
	cmd.Stderr = os.Stderr
	o := &ort{in: must(cmd.StdinPipe()), out: bufio.NewReader(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	must(fmt.Fscanln(o.out, &o.version))
	return o
}

func (o *ort) trial(r ortRequest) trial {
	return func() time.Duration {
		check(json.NewEncoder(o.in).Encode(r))
		var seconds float64
		must(fmt.Fscanln(o.out, &seconds))
		return time.Duration(seconds * float64(time.Second))
	}
}

// hugotTrial runs hugot's own pipeline, as its README sets it up.
func hugotTrial(ctx context.Context, f files, texts []string) trial {
	pipeline := must(hugot.NewPipeline(must(hugot.NewGoSession(ctx)), hugot.FeatureExtractionConfig{
		Name: "embed", ModelPath: filepath.Dir(f.tokenizerPath), OnnxFilename: "model.onnx",
	}))
	return timed(func() { must(pipeline.RunPipeline(ctx, texts)) })
}
