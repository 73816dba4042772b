//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// processGroup is a program and the processes that it starts.
type processGroup struct {
	id int
}

func startGroup(cmd *exec.Cmd) (*processGroup, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	setParentDeathSignal(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &processGroup{id: cmd.Process.Pid}, nil
}

func (g *processGroup) terminate() { _ = g.signal(syscall.SIGTERM) }

func (g *processGroup) kill() { _ = g.signal(syscall.SIGKILL) }

func (g *processGroup) isEmpty() bool { return g.signal(0) != nil }

// release has nothing to do, as a Unix process group needs no handle.
func (*processGroup) release() {}

func (g *processGroup) signal(signal syscall.Signal) error { return syscall.Kill(-g.id, signal) }
