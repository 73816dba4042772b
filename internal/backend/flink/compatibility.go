package flink

import (
	"fmt"
	"slices"
	"strings"

	rest "terraform.local/terraform-provider-beam/internal/flink"
)

// operator is one operator of a job graph. Beam derives its ID from the transform's full name.
type operator struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
}

func listPlannedOperators(plan rest.Plan) (operators []operator) {
	for _, node := range plan.Nodes {
		operators = append(operators, operator{node.ID, node.FormatName()})
	}
	return operators
}

// listRunningOperators lists the operators of a job whose plan is unknown. A vertex gives the ID of
// its chain's first operator, and the names up to the chain's first branch.
func listRunningOperators(vertices []rest.Vertex) (operators []operator) {
	for _, vertex := range vertices {
		chain, _, _ := strings.Cut(vertex.Name, " -> (")
		id := vertex.ID
		for name := range strings.SplitSeq(chain, " -> ") {
			operators, id = append(operators, operator{id, name}), ""
		}
	}
	return operators
}

// checkOperators fails if a savepoint of current could hold state for an operator that planned lacks.
// The name also counts as a match, because the ID of an operator that Flink adds depends on its position.
func checkOperators(current, planned []operator) error {
	var missingNames []string
	for _, old := range current {
		if !slices.ContainsFunc(planned, func(candidate operator) bool { return candidate.ID == old.ID || candidate.Name == old.Name }) {
			missingNames = append(missingNames, old.Name)
		}
	}
	if len(missingNames) == 0 {
		return nil
	}
	slices.Sort(missingNames)
	return fmt.Errorf("the new pipeline lacks these operators of the running job, so Flink could not restore their state:\n- %s\n\n"+
		"An operator is named after its transform and its DoFn class. "+
		"Restore the names, or set flink = { allow_non_restored_state = true } to discard that state",
		strings.Join(missingNames, "\n- "))
}

// checkMaxParallelism fails if the state of vertices cannot be restored with the new values.
// maxParallelism is not positive if it is unset.
func checkMaxParallelism(vertices []rest.Vertex, parallelism, maxParallelism int) error {
	const advice = "The first launch fixes the maximum parallelism; only -replace, which discards the pipeline's state, changes it"
	limit := 0
	for _, vertex := range vertices {
		limit = max(limit, vertex.MaxParallelism)
	}
	switch {
	case limit == 0:
	case maxParallelism > 0 && maxParallelism != limit:
		return fmt.Errorf("flink.max_parallelism = %d differs from the running job's %d. %s", maxParallelism, limit, advice)
	case parallelism > limit:
		return fmt.Errorf("parallelism = %d exceeds the running job's maximum parallelism of %d. %s", parallelism, limit, advice)
	}
	return nil
}

func getPlannedParallelism(plan rest.Plan) (parallelism int) {
	for _, node := range plan.Nodes {
		parallelism = max(parallelism, node.Parallelism)
	}
	return parallelism
}

// countSlots returns the number of task slots that a streaming job with vertices occupies.
func countSlots(vertices []rest.Vertex) (slotCount int) {
	groupSizes := map[string]int{}
	for _, vertex := range vertices {
		groupSizes[vertex.SlotSharingGroupID] = max(groupSizes[vertex.SlotSharingGroupID], vertex.Parallelism)
	}
	for _, size := range groupSizes {
		slotCount += size
	}
	return slotCount
}
