//go:build unix

package acctest

import (
	"os"
	"syscall"
)

// NewGroupSignal sends number to the CLI and its providers together, as a terminal or a CI runner does.
func NewGroupSignal(number syscall.Signal) *Signal {
	return &Signal{&syscall.SysProcAttr{Setpgid: true}, func(cli *os.Process) error { return syscall.Kill(-cli.Pid, number) }}
}

// NewProcessSignal sends number to the CLI alone.
func NewProcessSignal(number syscall.Signal) *Signal {
	return &Signal{&syscall.SysProcAttr{Setpgid: true}, func(cli *os.Process) error { return cli.Signal(number) }}
}
