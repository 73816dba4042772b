//go:build bench && linux

package bench_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// clockTick is the unit of the times in /proc/PID/stat, on every Linux that Go supports.
	clockTick      = 10 * time.Millisecond
	memoryInterval = 10 * time.Millisecond
)

// usage is what one run of the CLI cost.
type usage struct {
	ended time.Time
	wall  time.Duration
	// cpu covers every process, and providerCPU those below the CLI: providers and their programs.
	cpu, providerCPU time.Duration
	// The peaks are resident bytes: of the largest process, and of the largest provider process.
	peak, providerPeak int
}

func runWithUsage(command *exec.Cmd) (usage, error) {
	var u usage
	started := time.Now()
	if err := command.Start(); err != nil {
		return u, err
	}
	pid := command.Process.Pid
	exited := make(chan error)
	go func() {
		// Until the CLI is reaped, /proc tells its children's time from its own.
		err := unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
		u.ended = time.Now()
		exited <- err
	}()
	for ticks := time.Tick(memoryInterval); ; {
		u.recordPeakMemory(strconv.Itoa(pid))
		select {
		case <-ticks:
		case waitErr := <-exited:
			providerCPU, statErr := readChildrenCPU(pid)
			if err := errors.Join(waitErr, statErr, command.Wait()); err != nil {
				return u, err
			}
			u.wall, u.providerCPU = u.ended.Sub(started), providerCPU
			u.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			return u, nil
		}
	}
}

func readChildrenCPU(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// The 16th and 17th fields are cutime and cstime. The CLIs' names, the second, have no spaces.
	var user, system int64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[15:17], " "), &user, &system)
	return time.Duration(user+system) * clockTick, err
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// recordPeakMemory reads VmHWM for pid and its descendants. rusage's maxrss is unsuitable: it starts at the
// value of the parent process, which holds the simulator.
func (u *usage) recordPeakMemory(pid string) {
	status, _ := os.ReadFile("/proc/" + pid + "/status") // any process may have ended by now
	if match := highWaterMark.FindSubmatch(status); match != nil {
		kibibytes, _ := strconv.Atoi(string(match[1]))
		u.peak = max(u.peak, kibibytes<<10)
		// The kernel cuts names to 15 characters.
		if strings.HasPrefix(string(status), "Name:\tterraform-provi") {
			u.providerPeak = max(u.providerPeak, kibibytes<<10)
		}
	}
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			u.recordPeakMemory(child)
		}
	}
}
