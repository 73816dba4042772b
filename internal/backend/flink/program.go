package flink

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	rest "terraform.local/terraform-provider-beam/internal/flink"
	"terraform.local/terraform-provider-beam/internal/options"
)

const (
	defaultCheckpointIntervalMillis = "10000"
	// userAgentPrefix precedes the launch hash in Beam's userAgent option, since Flink jobs have no labels.
	userAgentPrefix = "terraform-provider-beam/"

	intervalKey         = "execution.checkpointing.interval"
	shutdownSourcesFlag = "--shutdownSourcesAfterIdleMs="

	chainingKey  = "pipeline.operator-chaining.enabled"
	retentionKey = "execution.checkpointing.externalized-checkpoint-retention"
)

// checkpointDirectoryKeys are the key's names since and before Flink 1.20.
var checkpointDirectoryKeys = []string{"execution.checkpointing.dir", "state.checkpoints.dir"}

// claimModeKeys are the key's names since and before Flink 1.20.
var claimModeKeys = []string{"execution.state-recovery.claim-mode", "execution.savepoint-restore-mode"}

// buildProgram returns the invocation of a jar with config. Checkpoints are on and retained unless config says otherwise.
func buildProgram(config *options.Resolved, isPortable bool, cluster clusterConfig) rest.Program {
	configuration := buildCheckpointDefaults(config, cluster)
	// A job that claims its savepoint deletes it, and a rollback could then not restore it.
	for _, key := range claimModeKeys {
		if cluster[key] != "" {
			configuration[key] = "NO_CLAIM"
		}
	}
	program := rest.Program{MainClass: config.Text(options.MainClass), Configuration: configuration}
	userAgent := userAgentPrefix + string(config.ComputeLaunchHash())
	hasOwnInterval := config.Entries(options.FlinkConfiguration)[intervalKey] != ""
	switch {
	case isPortable:
		// Its sources have no UID, so their IDs would change whenever a new parallelism changes the chains.
		configuration[chainingKey] = "false"
		for key, name := range portableConfigurationKeys {
			if value := config.Text(name); value != "" && value != "-1" {
				configuration[key] = value
			}
		}
	case !hasOwnInterval && !config.Has(options.CheckpointingInterval):
		config = config.With(options.Config{options.CheckpointingInterval: defaultCheckpointIntervalMillis})
	case hasOwnInterval && !config.Has(options.CheckpointingInterval) && !config.Has(options.ShutdownSourcesAfter):
		// Beam does this only for its own interval flag.
		program.Arguments = []string{shutdownSourcesFlag + strconv.FormatInt(math.MaxInt64, 10)}
	}
	if !isPortable {
		program.Arguments = append(program.Arguments, "--runner=FlinkRunner", "--attachedMode=false", "--userAgent="+userAgent)
		program.Arguments = append(program.Arguments, config.BuildArguments(options.Launch{})...)
	}
	maps.Copy(configuration, config.Entries(options.FlinkConfiguration))
	return program
}

// portableConfigurationKeys map Flink's keys to the options that can reach a portable jar through them.
var portableConfigurationKeys = map[string]string{
	"parallelism.default": options.Parallelism, "pipeline.max-parallelism": options.MaxParallelism,
}

func buildCheckpointDefaults(config *options.Resolved, cluster clusterConfig) map[string]string {
	defaults := map[string]string{}
	if !config.Has(options.ExternalizedCheckpoints) {
		defaults[retentionKey] = "RETAIN_ON_CANCELLATION"
		if config.Text(options.RetainOnCancellation) == "false" {
			defaults[retentionKey] = "DELETE_ON_CANCELLATION"
		}
	}
	savepointDirectory := cluster.getSavepointDirectory(config)
	for _, key := range checkpointDirectoryKeys {
		if savepointDirectory == "" || cluster[key] != "" || config.Entries(options.FlinkConfiguration)[key] != "" {
			return defaults
		}
	}
	// Without a directory, checkpoints exist only in the JobManager's memory.
	for _, key := range checkpointDirectoryKeys {
		defaults[key] = savepointDirectory + "/checkpoints"
	}
	return defaults
}

// buildUnchainedProgram is buildProgram with operator chaining off, so that its plan lists every operator.
func buildUnchainedProgram(config *options.Resolved, isPortable bool, cluster clusterConfig) rest.Program {
	program := buildProgram(config, isPortable, cluster)
	program.Configuration[chainingKey] = "false"
	if !isPortable {
		program.Arguments = replaceFlag(program.Arguments, "--operatorChaining=", "false")
	}
	return program
}

// adaptToBatch lets the sources of a batch job finish. With a checkpoint interval, Beam keeps them open indefinitely.
func adaptToBatch(program *rest.Program, config *options.Resolved) {
	if !config.Has(options.ShutdownSourcesAfter) {
		program.Arguments = replaceFlag(program.Arguments, shutdownSourcesFlag, "0")
	}
}

func replaceFlag(arguments []string, prefix, value string) []string {
	return append(slices.DeleteFunc(arguments, func(argument string) bool { return strings.HasPrefix(argument, prefix) }), prefix+value)
}
