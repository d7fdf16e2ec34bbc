// Package ort times ONNX Runtime, in a Python process.
package ort

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

//go:embed ort.py
var script string

// A Process is a Python that has imported ONNX Runtime.
type Process struct {
	Version string

	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// A Request is one run of a model.
type Request struct {
	Path    string
	Threads int
	IDs     [][]int32
	Load    bool // time a new session too
}

// Start runs python, which must have onnxruntime and numpy.
func Start(ctx context.Context, python string) (*Process, error) {
	cmd := exec.CommandContext(ctx, python, "-c", script)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, in: in, out: bufio.NewReader(out)}
	if _, err := fmt.Fscanln(p.out, &p.Version); err != nil {
		return nil, fmt.Errorf("%s did not start ONNX Runtime: %w", python, errors.Join(err, p.Close()))
	}
	return p, nil
}

// Time returns how long the request took inside the process.
func (p *Process) Time(r Request) (time.Duration, error) {
	if err := json.NewEncoder(p.in).Encode(r); err != nil {
		return 0, err
	}
	var seconds float64
	_, err := fmt.Fscanln(p.out, &seconds)
	return time.Duration(seconds * float64(time.Second)), err
}

// Close ends the process.
func (p *Process) Close() error { return errors.Join(p.in.Close(), p.cmd.Wait()) }
