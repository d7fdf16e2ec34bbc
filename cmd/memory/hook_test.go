package main

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A checkout is a repository to run the command in, with no model.
type checkout struct {
	t   *testing.T
	dir string
	env []string
}

func newCheckout(t *testing.T) *checkout {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	return &checkout{t, dir, []string{
		"PATH=" + os.Getenv("PATH"), "HF_HOME=" + filepath.Join(dir, "no-models"), "HF_HUB_OFFLINE=1", "GORACE=atexit_sleep_ms=0",
	}}
}

// command is killed after a time that only a hang would take.
func (c *checkout) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	c.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "memory", args...)
	cmd.Dir, cmd.Env = c.dir, c.env
	return cmd
}

func (c *checkout) run(args ...string) string {
	c.t.Helper()
	out, err := c.command(args...).Output()
	if err != nil {
		c.t.Fatalf("memory %s: %v", args, err)
	}
	return string(out)
}

// hook never closes the hook's standard input.
func (c *checkout) hook(input string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	cmd := c.command(append([]string{"hook"}, args...)...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	stdin, err := cmd.StdinPipe()
	if err == nil {
		fmt.Fprint(stdin, input)
		err = cmd.Run()
	}
	if cmd.ProcessState == nil {
		c.t.Error(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

// eachEvent calls check at once for an event of each kind that has work to do.
func (c *checkout) eachEvent(check func(name, input string)) {
	if err := os.WriteFile(filepath.Join(c.dir, ".memory", "config.json"), []byte(`{"memory":{"autoRemember":true}}`), 0o600); err != nil {
		c.t.Fatal(err)
	}
	var running sync.WaitGroup
	for name, fields := range map[string]string{
		"SessionStart":     `"source":"startup"`,
		"UserPromptSubmit": `"prompt":"where do logs go?"`,
		"SubagentStart":    `"agent_id":"a","agent_type":"red"`,
		"SubagentStop":     `"agent_id":"a","agent_type":"red","last_assistant_message":"Decision: one"`,
		"Stop":             `"last_assistant_message":"Decision: two"`,
		"PreCompact":       `"last_assistant_message":"Decision: three"`,
		"PostToolUse":      `"tool_input":{"file_path":"main.go"}`,
		"SessionEnd":       `"reason":"other"`,
	} {
		running.Go(func() { check(name, fmt.Sprintf(`{"hook_event_name":%q,%s}`, name, fields)) })
	}
	running.Wait()
}

func isOneLine(text string) bool {
	return strings.Count(text, "\n") == 1 && strings.HasSuffix(text, "\n")
}

func TestHookWithBadInputOrFlagsFailsInOneLine(t *testing.T) {
	t.Parallel()
	c := newCheckout(t)
	var running sync.WaitGroup
	for _, bad := range [][]string{
		{""}, {`{"hook_event_name":"Stop"`}, {"{nope}"}, {"[]"}, {"{}"}, {"\x00\x01\x02\xff"}, {`{"hook_event_name":7}`},
		{"{}", "--no-such-flag"}, {"{}", "extra"}, {`{"hook_event_name":"SessionStart"}`, "--db", c.dir},
	} {
		running.Go(func() {
			if status, stdout, stderr := c.hook(bad[0], bad[1:]...); status != 1 || stdout != "" || !isOneLine(stderr) {
				t.Errorf("%q: status %d, stdout %q, stderr %q; want 1 and one line on stderr", bad, status, stdout, stderr)
			}
		})
	}
	running.Wait()
}

func TestHooksGiveUpOnALockedStore(t *testing.T) {
	t.Parallel()
	c := newCheckout(t)
	c.env = append(c.env, "MEMORY_MODEL=none")
	c.run("remember", "Logs go to stdout.")
	c.run("remember", "--ttl", "1ms", "Something to compact.")
	db, err := sql.Open("sqlite", filepath.Join(c.dir, ".memory", "memory.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("BEGIN IMMEDIATE"); err != nil {
		t.Fatal(err)
	}
	c.eachEvent(func(name, input string) {
		status, stdout, stderr := c.hook(input)
		var ok bool
		switch name {
		case "SessionStart", "UserPromptSubmit", "SubagentStart": // reading needs no lock
			ok = status == 0 && strings.Contains(stdout, "Logs go to stdout.") && stderr == ""
		case "SessionEnd":
			ok = status == 0 && stdout == "" && isOneLine(stderr)
		default:
			ok = status == 1 && stdout == "" && isOneLine(stderr) && strings.Contains(stderr, "locked")
		}
		if !ok {
			t.Errorf("%s: status %d, stdout %q, stderr %q", name, status, stdout, stderr)
		}
	})
}

func TestHooksWorkWithoutTheModelAndNeverFetchIt(t *testing.T) {
	c := newCheckout(t)
	c.run("remember", "Logs go to stdout.")
	var requests atomic.Int64
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.NotFound(w, r)
	}))
	defer hub.Close()
	c.env = append(c.env, "HF_HUB_OFFLINE=0", "HF_ENDPOINT="+hub.URL)
	c.eachEvent(func(name, input string) {
		status, stdout, stderr := c.hook(input)
		if status != 0 || stderr != "" && !isOneLine(stderr) || name == "UserPromptSubmit" && (!strings.Contains(stdout, "Logs go") || stderr == "") {
			t.Errorf("%s: status %d, stdout %q, stderr %q", name, status, stdout, stderr)
		}
	})
	if got := c.run("load", "red"); requests.Load() > 0 || !strings.Contains(got, "] one") || !strings.Contains(got, "] two") {
		t.Errorf("%d requests for the model, want none; the context:\n%s", requests.Load(), got)
	}
}
