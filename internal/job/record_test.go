package job_test

import (
	"testing"

	"terraform.local/terraform-provider-beam/internal/backend/dataflow"
	"terraform.local/terraform-provider-beam/internal/job"
	"terraform.local/terraform-provider-beam/internal/options"
)

func newRecord(overrides config, private job.PrivateState) *job.Record {
	attributes := merge(config{"name": "orders", "project": "example-project", "region": "us-central1"}, overrides)
	return &job.Record{Platform: &dataflow.Driver{}, Options: options.Resolve(options.Flex, attributes), ID: "2", State: job.Running,
		PrivateState: private}
}

func TestCheckAbandonedName_IncludesRetiringJobs(t *testing.T) {
	for retiring, expectedErrorCount := range map[job.RetiringJob]int{
		{ID: "1", Name: "orders", State: job.Running}:   1,
		{ID: "1", State: job.Unknown}:                   1, // as restored for a tainted resource
		{ID: "1", Name: "orders", State: job.Draining}:  0,
		{ID: "1", Name: "orders-b", State: job.Running}: 0,
	} {
		record := newRecord(config{"deletion_policy": "ABANDON"}, job.PrivateState{
			Launch: job.Launch{JobName: "orders-a"}, Transition: job.Transition{RetiringJobs: []job.RetiringJob{retiring}},
		})
		if actual := record.CheckAbandonedName(job.Ref{Name: "orders", Location: record.Ref().Location}); len(actual) != expectedErrorCount {
			t.Errorf("%+v: actual %v, expected %d errors", retiring, actual, expectedErrorCount)
		}
	}
}

func TestApplyStatus_ComparesDiscardedJobOnceTypeIsKnown(t *testing.T) {
	for jobType, expectsSuccessor := range map[job.Type]bool{job.Streaming: true, job.Batch: false} {
		record := newRecord(nil, job.PrivateState{Origin: job.Origin{Discarded: true}})
		for _, reportedType := range []job.Type{"", jobType} {
			record.ApplyStatus(job.Status{Ref: record.Ref(), State: job.Running, Type: reportedType, Details: &job.Details{Hash: "hash"}})
		}
		successor := record.Successor
		if record.Discarded || (successor != nil) != expectsSuccessor {
			t.Errorf("%s: private state is %+v, expected a successor: %v", jobType, record.PrivateState, expectsSuccessor)
		}
	}
}
