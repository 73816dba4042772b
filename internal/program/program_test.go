package program

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"terraform.local/terraform-provider-beam/internal/redact"
)

const helperVariable = "PROGRAM_TEST_ROLE"

// helperPrograms are the programs that the test binary runs when helperVariable names one.
var helperPrograms = map[string]func(){
	"fail": func() {
		fmt.Print("out\r\n")
		fmt.Fprint(os.Stderr, "no newline \xff")
		os.Exit(3)
	},
	"describe": func() {
		stdin, _ := io.ReadAll(os.Stdin)
		_, err := os.Stat("marker")
		fmt.Printf("arguments=%q\nstdin=%q\nmarker=%t\n", os.Args[1:], stdin, err == nil)
		fmt.Println(strings.Join(os.Environ(), "\n"))
	},
	"count": func() {
		for i := range 1000 {
			fmt.Println(i, "hunter2")
		}
	},
	"large-output": func() {
		megabyte := bytes.Repeat([]byte("€"), 1<<20/3)
		for range 128 {
			_, _ = os.Stdout.Write(megabyte)
		}
		fmt.Print("end")
	},
	"hang": hang,
}

func hang() {
	fmt.Println(os.Getpid())
	time.Sleep(time.Minute)
}

func TestMain(m *testing.M) {
	if helperName, ok := helperPrograms[os.Getenv(helperVariable)]; ok {
		helperName()
		return
	}
	os.Exit(m.Run())
}

func getExecutablePath() string {
	path, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return path
}

func newHelperSpec(helperName string) Spec {
	return Spec{Command: []string{getExecutablePath()}, Env: map[string]string{helperVariable: helperName}}
}

func startProcess(t *testing.T, spec Spec) *Process {
	t.Helper()
	process, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	return process
}

func runForLines(t *testing.T, spec Spec) (process *Process, lines []string) {
	t.Helper()
	spec.OnLine = func(line string) { lines = append(lines, line) }
	process = startProcess(t, spec)
	<-process.Done()
	return process, lines
}

func assertExitError(t *testing.T, process *Process, expected string) {
	t.Helper()
	if actual := fmt.Sprint(process.Err()); actual != expected {
		t.Errorf("Err() = %s, expected %s; output:\n%s", actual, expected, process.Tail())
	}
}

func assertStartError(t *testing.T, spec Spec, expected string) {
	t.Helper()
	if _, err := Start(spec); err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("Start() = %v, expected an error with %q", err, expected)
	}
}

func TestProcess_ReportsExitStatusAndBothStreams(t *testing.T) {
	t.Parallel()
	process, lines := runForLines(t, newHelperSpec("fail"))

	assertExitError(t, process, "exit status 3")
	slices.Sort(lines)
	if expected := []string{"no newline \uFFFD", "out"}; !slices.Equal(lines, expected) {
		t.Errorf("lines = %q, expected %q", lines, expected)
	}
	if head := process.Head(); head != "" {
		t.Errorf("Head() = %q, expected \"\" since Tail() has all lines", head)
	}
}

func TestProcess_GetsArgumentsDirectoryAndEnvironment(t *testing.T) {
	for _, name := range []string{"KEPT", "REPLACED", "TF_PLUGIN_MAGIC_COOKIE", "PLUGIN_CLIENT_CERT"} {
		t.Setenv(name, "inherited")
	}
	spec := newHelperSpec("describe")
	spec.Command = append(spec.Command, "a b", "$HOME", "")
	spec.Env["REPLACED"] = "own"
	spec.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(spec.Dir, "marker"), nil, 0o600); err != nil {
		t.Fatal(err)
	}

	_, lines := runForLines(t, spec)

	for line, expected := range map[string]bool{
		`arguments=["a b" "$HOME" ""]`:     true,
		`stdin=""`:                         true,
		"marker=true":                      true,
		"KEPT=inherited":                   true,
		"REPLACED=own":                     true,
		"REPLACED=inherited":               false,
		"TF_PLUGIN_MAGIC_COOKIE=inherited": false,
		"PLUGIN_CLIENT_CERT=inherited":     false,
	} {
		if actual := slices.Contains(lines, line); actual != expected {
			t.Errorf("printed %s: %t, expected %t", line, actual, expected)
		}
	}
}

func TestStart_FindsExecutable(t *testing.T) {
	t.Parallel()
	dir, name := filepath.Split(getExecutablePath())

	relative := newHelperSpec("fail")
	relative.Command, relative.Dir = []string{"./" + name}, dir
	assertExitError(t, startProcess(t, relative), "exit status 3")

	onOwnPath := newHelperSpec("fail")
	onOwnPath.Command, onOwnPath.Env["PATH"] = []string{name}, dir
	assertExitError(t, startProcess(t, onOwnPath), "exit status 3")
}

func TestStart_ReportsInvalidSpec(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for expected, spec := range map[string]Spec{
		"the command is empty":                    {},
		`"no-such-program" was not found in PATH`: {Command: []string{"no-such-program"}},
		"there is no file " + dir:                 {Command: []string{"./absent"}, Dir: dir},
		`directory "absent" does not exist`:       {Command: []string{getExecutablePath()}, Dir: "absent"},
		"is not a directory":                      {Command: []string{getExecutablePath()}, Dir: getExecutablePath()},
		"NUL character":                           {Command: []string{getExecutablePath(), "a\x00b"}},
	} {
		assertStartError(t, spec, expected)
	}
}

func TestProcess_KeepsRedactedHeadAndTail(t *testing.T) {
	t.Parallel()
	spec := newHelperSpec("count")
	spec.Redactor = redact.New([]string{"hunter2"})

	process, lines := runForLines(t, spec)

	assertExitError(t, process, "<nil>")
	if len(lines) != 1000 || lines[0] != "0 (secret)" {
		t.Fatalf("actual %d lines starting with %q", len(lines), lines[0])
	}
	if actual, expected := process.Tail(), strings.Join(lines[1000-tailLines:], "\n"); actual != expected {
		t.Errorf("Tail() = %q, expected %q", actual, expected)
	}
	if actual, expected := process.Head(), "0 (secret)\n1 (secret)\n2 (secret)"; actual != expected {
		t.Errorf("Head() = %q, expected %q", actual, expected)
	}
}

func TestProcess_LongLineUsesBoundedMemory(t *testing.T) {
	spec := newHelperSpec("large-output")
	total := 0
	spec.OnLine = func(line string) { total += len(line) }
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)

	process := startProcess(t, spec)
	assertExitError(t, process, "<nil>")

	runtime.ReadMemStats(&after)
	if growth := int64(after.HeapSys) - int64(before.HeapSys); growth > 64<<20 {
		t.Errorf("the heap grew by %d MB", growth>>20)
	}
	if expected := 128*(1<<20/3*3) + len("end"); total != expected {
		t.Errorf("OnLine received %d bytes, expected %d", total, expected)
	}
	if tail := process.Tail(); len(tail) > tailBytes || !utf8.ValidString(tail) || !strings.HasSuffix(tail, "end") {
		t.Errorf("Tail() = %q", tail)
	}
	if head := process.Head(); head != strings.Repeat("€", headBytes/3) {
		t.Errorf("Head() = %q", head)
	}
}
