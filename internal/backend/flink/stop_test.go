package flink

import "testing"

// The causes are messages of Flink 1.20, most of them from CheckpointFailureReason.
func TestIsCausedByRestart_ExcludesStorageErrors(t *testing.T) {
	for cause, expected := range map[string]bool{
		"Not all required tasks are currently running.":                                  true,
		"Checkpoint was declined (tasks not ready)":                                      true,
		"Checkpoint was declined (task is closing)":                                      true,
		"Task received cancellation from one of its inputs":                              true,
		"Checkpoint Coordinator is suspending.":                                          true,
		"FailoverRegion is restarting.":                                                  true,
		"Task has failed.":                                                               true,
		"Task is not known or in state running on the JobManager.":                       true,
		"The requested operation is not available while the JobManager is initializing.": true,

		"An Exception occurred while triggering the checkpoint. IO-problem detected.": false,
		"Asynchronous task checkpoint failed.":                                        false,
		"Checkpoint expired before completing.":                                       false,
		"Task local checkpoint failure.":                                              false,
		"Failure to finalize checkpoint.":                                             false,
	} {
		if actual := isCausedByRestart(cause); actual != expected {
			t.Errorf("%q: actual %t, expected %t", cause, actual, expected)
		}
	}
}
