// Package program runs a Beam program as a child process, reads its output in bounded memory, and stops its
// whole process group.
package program

import (
	"io"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"terraform.local/terraform-provider-beam/internal/redact"
)

const (
	// stopGracePeriod is the time between SIGTERM and SIGKILL.
	stopGracePeriod = 3 * time.Second
	// cleanupTimeout bounds the waits for killed processes and for open pipes.
	cleanupTimeout = time.Second
	pollInterval   = 10 * time.Millisecond
)

// Spec is the command, environment and output handling of a program.
type Spec struct {
	// Command runs without a shell. A bare name is looked up in the program's own PATH,
	// and a relative path with a separator is relative to Dir.
	Command []string
	Dir     string
	// Env overrides the provider's own environment.
	Env map[string]string
	// Redactor is applied to every line before it is logged or stored.
	Redactor redact.Redactor
	// OnLine, unless nil, gets each line of stdout and stderr, one call at a time.
	OnLine func(line string)
}

// Process is a program that has been started.
type Process struct {
	output      output
	requestStop func()
	done        chan struct{}
	err         error
}

// runningGroups maps the process group of each running program to the function that kills it.
var runningGroups sync.Map

// KillAll kills the process group of every running program, for a provider that is about to exit.
func KillAll() {
	for _, kill := range runningGroups.Range {
		kill.(func())() //nolint:forcetypeassert // the map holds no other type
	}
}

// Start runs the program in a process group of its own, with an empty stdin.
func Start(spec Spec) (*Process, error) {
	cmd, err := newCommand(spec)
	if err != nil {
		return nil, err
	}
	stop, started := make(chan struct{}), make(chan error)
	p := &Process{output: output{spec: spec}, requestStop: sync.OnceFunc(func() { close(stop) }), done: make(chan struct{})}
	go p.run(cmd, started, stop)
	if err := <-started; err != nil {
		return nil, wrapStartError(spec.Command[0], err)
	}
	return p, nil
}

// Done is closed once the program has exited, its output is read and its process group is gone.
func (p *Process) Done() <-chan struct{} { return p.done }

// Err waits for Done and returns the error of exec.Cmd.Wait, which is nil for exit status 0.
func (p *Process) Err() error {
	<-p.done
	return p.err
}

// Tail returns the last lines of output so far, redacted and as valid UTF-8.
func (p *Process) Tail() string {
	_, tail := p.output.getExcerpt()
	return tail
}

// Head returns the first lines of output that are not in Tail, redacted and as valid UTF-8.
func (p *Process) Head() string {
	head, _ := p.output.getExcerpt()
	return head
}

// Stop terminates the process group, kills it after stopGracePeriod, and returns once Done is closed.
func (p *Process) Stop() {
	p.requestStop()
	<-p.done
}

func (p *Process) run(cmd *exec.Cmd, started chan<- error, stop <-chan struct{}) {
	// Linux sends the parent-death signal when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	defer close(p.done)
	defer p.output.finish()

	group, err := p.start(cmd)
	started <- err
	if err != nil {
		return
	}
	defer group.release()
	runningGroups.Store(group, group.kill)
	defer runningGroups.Delete(group)

	exited := make(chan struct{})
	go func() {
		p.err = cmd.Wait()
		close(exited)
	}()
	select {
	case <-exited:
	case <-stop:
	}
	stopGroup(group)
	// In case the program has moved itself to another group.
	_ = cmd.Process.Kill()
	<-exited
}

func (p *Process) start(cmd *exec.Cmd) (*processGroup, error) {
	// Each stream has its own pipe, so that interleaved writes cannot split a secret.
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		pipe, err := p.output.newPipe()
		if err != nil {
			return nil, err
		}
		defer func() { _ = pipe.Close() }()
		*stream = pipe
	}
	return startGroup(cmd)
}

// stopGroup stops every process in group: the program, or the children that outlived it.
func stopGroup(group *processGroup) {
	group.terminate()
	if !waitUntilEmpty(group, stopGracePeriod) {
		group.kill()
		// The wait is bounded, because a container without an init process never reaps zombies.
		waitUntilEmpty(group, cleanupTimeout)
	}
}

func waitUntilEmpty(group *processGroup, timeout time.Duration) bool {
	for deadline := time.Now().Add(timeout); !group.isEmpty(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
