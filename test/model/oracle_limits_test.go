package model

// limit is a documented case in which a property does not hold. TestLimits_AreDocumented finds each quote under its heading.
type limit struct{ page, heading, quote string }

const (
	changesGuide   = "templates/guides/changes.md.tmpl"
	migrationGuide = "templates/guides/migration.md.tmpl"
	recoveryGuide  = "templates/guides/recovery.md.tmpl"
	releasesGuide  = "templates/guides/releases.md.tmpl"
)

var documentedLimits []limit

func defineLimit(page, heading, quote string) limit {
	documentedLimits = append(documentedLimits, limit{page, heading, quote})
	return limit{page, heading, quote}
}

// exempts returns applies. Every exemption calls it, so that each one names its limit.
func (limit) exempts(applies bool) bool { return applies }

var (
	limitJobRetention      = defineLimit(changesGuide, "Limits", "Dataflow deletes a job 30 days after it ends")
	limitUnseenBatchResult = defineLimit(changesGuide, "The job is scaled or ends", "was never seen to finish")
	limitKeptUpdate        = defineLimit(changesGuide, "Someone updates the job", "keep its updates instead")
	limitProtectedJob      = defineLimit(changesGuide, "Protect or abandon a job", "Fails, unless the job is a batch job that is done")
	limitAbandonedJob      = defineLimit(changesGuide, "Protect or abandon a job", "Leaves the job running")
	limitParallelRollout   = defineLimit(changesGuide, "Two jobs in one resource", "A resource has a second active job")
	limitUnknownValue      = defineLimit(changesGuide, "Values that are unknown at plan", "An unknown value counts as a change")
	limitContinuedCreation = defineLimit(recoveryGuide, "The launch journal", "continues with the job of an open entry")
	limitLocalJournal      = defineLimit(recoveryGuide, "Limits", "The journal is in the cache directory")
	limitRestartPolicy     = defineLimit(releasesGuide, "Stop a job for maintenance", "leaves it stopped in both cases")
	limitFailedRelease     = defineLimit(releasesGuide, "Choose a strategy", "launches that release without pipeline state")
	limitOverwrittenCode   = defineLimit(releasesGuide, "Roll back", "Its classic template or its program has been overwritten")
	limitNewSecretVersion  = defineLimit(releasesGuide, "Roll back", "A write-only attribute has a new version")
	limitUnidentifiedCode  = defineLimit(releasesGuide, "Roll back", "State does not identify its code, as after an import")
	limitImportedSecret    = defineLimit(migrationGuide, "Complete the configuration", "A secret that matches neither case appears")
	limitImportedOptions   = defineLimit(migrationGuide, "The first apply", "The job keeps the option until its next launch")
	limitOmittedOptions    = defineLimit(migrationGuide, "Options that the configuration omits", "That plan fails if it would drop")
)
