//go:build unix && !linux

package program

import "syscall"

// setParentDeathSignal has no equivalent on macOS, where a killed provider leaves its program running.
func setParentDeathSignal(*syscall.SysProcAttr) {}
