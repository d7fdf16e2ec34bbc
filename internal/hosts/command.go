package hosts

import (
	"path"
	"slices"
	"strings"
)

// A Command is how a host starts the memory.
type Command struct {
	Program string
	Flags   []string
}

func (c Command) serverArgs() []string { return slices.Concat([]string{"mcp"}, c.Flags) }

// hookLine is for a POSIX shell.
func (c Command) hookLine() string {
	words := slices.Concat([]string{c.Program, "hook"}, c.Flags)
	for i, word := range words {
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.:,@") != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// isProgram reports whether a path names this program, wherever it was installed then.
func (c Command) isProgram(program string) bool {
	name := func(program string) string {
		return strings.TrimSuffix(path.Base(strings.ReplaceAll(program, `\`, "/")), ".exe")
	}
	return name(program) == "memory" || name(program) == name(c.Program)
}

// isHookLine reports whether a shell command runs this program's hook, and nothing before it.
func (c Command) isHookLine(line string) bool {
	var program strings.Builder
	var quote rune
	for i, r := range line {
		switch escaped := quote == 0 && i > 0 && line[i-1] == '\\'; {
		case r == quote:
			quote = 0
		case quote == 0 && !escaped && (r == '\'' || r == '"'):
			quote = r
		case quote == 0 && !escaped && r == ' ':
			return c.isProgram(program.String()) && strings.HasPrefix(line[i:]+" ", " hook ")
		default:
			program.WriteRune(r)
		}
	}
	return false
}

// A server is the part of a host's entry for an MCP server that we write.
type server struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
}

func (c Command) server() server { return server{c.Program, c.serverArgs()} }

func (c Command) isServer(s server) bool {
	return c.isProgram(s.Command) && len(s.Args) > 0 && s.Args[0] == "mcp"
}

func (s server) equal(other server) bool {
	return s.Command == other.Command && slices.Equal(s.Args, other.Args)
}

func (s server) String() string { return s.Command + " " + strings.Join(s.Args, " ") }

// freeName returns a name for the server. Another memory server often has the first.
func freeName(taken func(name string) bool) string {
	name := "memory"
	for taken(name) {
		name = "agent-" + name
	}
	return name
}
