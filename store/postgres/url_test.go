package postgres

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestErrorsNameTheCauseAndNeverThePassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	for pattern, cause := range map[string]string{
		"postgres://ana:quince@%s/db":                     "failed to connect",
		"postgres://ana@%s/db?password=quince":            "failed to connect",
		"postgres://ana@%s/db?sslpassword=quince":         "failed to connect",
		"postgres://ana:quince@%s/db?sslmode=perhaps":     "sslmode",
		"postgres://ana:quince@%s/db?pool_max_conns=many": "pool_max_conns",
		"postgres://ana:quince@%s/db?schema=a%%3Bb":       "lower-case",
		"postgres://ana:quince%%zz@%s/db":                 "percent",
		"postgres://ana:12/quince@%s/db":                  "ambiguous",
		"postgres://ana:a@quince@%s/db":                   "ambiguous",
		"postgres://ana@%s/db?password=a&quince":          "name=value",
		"mysql://ana:quince@%s/db":                        "postgres://",
		"host=%s password=quince":                         "postgres://",
	} {
		_, err := Open(t.Context(), fmt.Sprintf(pattern, listener.Addr()))
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(fmt.Sprintf("%v %#v", err, err), "quince") {
			t.Errorf("Open(%s) = %v, want an error naming %q and no password", pattern, err, cause)
		}
	}
}

func TestAPasswordIsReadWholeOrRefusedUnseen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"quince", "1", ":", "/", "@", "?", "#", "%", "[", "]", ",", " ", "=", "&"})).Draw(t, "password"), "")
		c, err := parseURL("postgres://ana:" + password + "@127.0.0.1/db")
		if shown := fmt.Sprint(c.location, err); strings.Contains(shown, "quince") {
			t.Errorf("the password shows: %s", shown)
		}
		c, err = parseURL("postgres://" + url.UserPassword("ana", "x"+password).String() + "@127.0.0.1/db")
		if err != nil || c.pool.ConnConfig.Password != "x"+password {
			t.Errorf("the escaped password was not read whole: %v", err)
		}
	})
}
