package program

import (
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processGroup is a job object, which Windows also ends if the provider is killed.
type processGroup struct {
	job windows.Handle
}

func startGroup(cmd *exec.Cmd) (*processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	group := &processGroup{job: job}

	// Keeps the console's Ctrl-C from reaching the program directly.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		group.release()
		return nil, err
	}
	if err := group.assignProcess(cmd.Process.Pid); err != nil {
		group.release()
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return group, nil
}

func (g *processGroup) assignProcess(pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(g.job, process)
}

// terminate kills the group, because Windows has no graceful signal that every SDK handles.
func (g *processGroup) terminate() { g.kill() }

func (g *processGroup) kill() { _ = windows.TerminateJobObject(g.job, 1) }

func (g *processGroup) isEmpty() bool {
	// JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, which x/sys does not declare.
	var accounting struct {
		_               [4]int64
		_, _            uint32
		activeProcesses uint32
		_               uint32
	}
	err := windows.QueryInformationJobObject(g.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
	return err != nil || accounting.activeProcesses == 0
}

func (g *processGroup) release() { _ = windows.CloseHandle(g.job) }
