//go:build unix

// Package programs_test tests beam_pipeline_job, snapshots and beam_pipeline_options through a real CLI. The
// test binary also acts as the Beam program.
package programs_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/auth/credentials"
	"google.golang.org/api/option"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

// fakeArgument makes the test binary act as a program. The next two arguments are its directory and its steps.
const fakeArgument = "fake-program"

func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != fakeArgument {
		acctest.Main(m)
	}
	if err := runFake(os.Args[2], strings.Fields(os.Args[3]), os.Args[4:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// programRun records the arguments and environment of one run of the fake program.
type programRun struct {
	acctest.FakeProgram
	PID, ParentPID int
	Dir            string
	Env            map[string]string
	// CredentialsMode is that of the file in GOOGLE_APPLICATION_CREDENTIALS.
	CredentialsMode fs.FileMode
}

func runFake(directory string, steps, args []string) error {
	run := programRun{FakeProgram: acctest.FakeProgram{Args: args}, PID: os.Getpid(), ParentPID: os.Getppid(), Env: map[string]string{}}
	run.Dir, _ = os.Getwd()
	for _, variable := range os.Environ() {
		// Only the variables that tests assert on are recorded, so that no host secret is written to disk.
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "FAKE_") || strings.HasPrefix(name, "GOOGLE_") ||
			name == "no_proxy" {
			run.Env[name] = value
		}
	}
	if info, err := os.Stat(run.Env["GOOGLE_APPLICATION_CREDENTIALS"]); err == nil {
		run.CredentialsMode = info.Mode()
	}
	record, _ := json.Marshal(run)
	path := filepath.Join(directory, fmt.Sprint(time.Now().UnixNano()))
	if err := errors.Join(os.WriteFile(path, record, 0o600), os.Rename(path, path+".json")); err != nil {
		return err
	}
	for _, step := range steps {
		if err := run.runStep(step, directory); err != nil {
			return err
		}
	}
	return nil
}

func (run programRun) runStep(step, directory string) error {
	switch step {
	case "submit":
		// Google's client library loads the token proxy's credentials file and no other credentials.
		credentials := option.WithAuthCredentialsFile("external_account_authorized_user", run.Env["GOOGLE_APPLICATION_CREDENTIALS"])
		return run.Submit(context.Background(), credentials)
	case "fail":
		return errors.New("the pipeline has no sink")
	case "hang":
		time.Sleep(time.Hour)
	case "fork":
		return exec.CommandContext(context.Background(), os.Args[0], fakeArgument, directory, "hang").Start()
	case "wait-for-file":
		for !fileExists(filepath.Join(directory, "resume")) {
			time.Sleep(5 * time.Millisecond)
		}
	case "delay-exit":
		time.Sleep(500 * time.Millisecond)
		return os.WriteFile(filepath.Join(directory, "exit-marker"), nil, 0o600)
	case "print-secret":
		secret := run.Env["FAKE_SECRET"]
		fmt.Printf("plain %s, quoted %q, in a URL %s\n", secret, secret, url.QueryEscape(secret))
	case "print-token":
		proxy, err := credentials.NewCredentialsFromFile(credentials.ExternalAccountAuthorizedUser, run.Env["GOOGLE_APPLICATION_CREDENTIALS"],
			&credentials.DetectOptions{})
		if err != nil {
			return err
		}
		token, err := proxy.Token(context.Background())
		if err != nil {
			return err
		}
		fmt.Println("Authorization: Bearer", token.Value)
	case "large-output":
		megabyte := bytes.Repeat([]byte("x"), 1<<20)
		for range 300 {
			_, _ = os.Stderr.Write(megabyte)
		}
		fmt.Fprintln(os.Stderr)
		// The parent is the provider.
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", os.Getppid()))
		return os.WriteFile(filepath.Join(directory, "provider-status"), status, 0o600)
	default:
		return fmt.Errorf("no such step: %s", step)
	}
	return nil
}
