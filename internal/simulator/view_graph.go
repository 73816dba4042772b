package simulator

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	dataflow "google.golang.org/api/dataflow/v1b3"
)

// Every job has the same synthetic graph, which gives the response sizes of a small pipeline:
// 6 to 7 KB in the default view and about 50 KB in the largest.
const (
	stageCount = 44
	stepCount  = 24
)

func formatStageName(i int) string { return "F" + strconv.Itoa(i) }

func buildStageStates(j *job) []*dataflow.ExecutionStageState {
	state, since := stateRunning, formatTimestamp(j.stateTime)
	if !j.isActive() {
		state = stateDone
	}
	stages := make([]*dataflow.ExecutionStageState, stageCount)
	for i := range stages {
		stages[i] = &dataflow.ExecutionStageState{ExecutionStageName: formatStageName(i), ExecutionStageState: state, CurrentStateTime: since}
	}
	return stages
}

var graphStages = sync.OnceValue(func() []*dataflow.ExecutionStageSummary {
	stages := make([]*dataflow.ExecutionStageSummary, stageCount)
	for i := range stages {
		stages[i] = &dataflow.ExecutionStageSummary{Id: fmt.Sprintf("S%02d", i), Name: formatStageName(i), Kind: "PAR_DO_KIND"}
	}
	return stages
})

var graphSteps = sync.OnceValue(func() []*dataflow.Step {
	steps := make([]*dataflow.Step, stepCount)
	for i := range steps {
		name := fmt.Sprintf("Transform%d/ParDo", i)
		steps[i] = &dataflow.Step{Kind: "ParallelDo", Name: fmt.Sprintf("s%d", i), Properties: toJSON(map[string]any{
			"user_name":     name,
			"serialized_fn": strings.Repeat("%82SNAPPY%00", 110),
			"output_info":   []any{map[string]any{"user_name": name + ".out", "encoding": map[string]string{"@type": "kind:windowed_value"}}},
		})}
	}
	return steps
})
