package protocol

// ResolveUnknowns returns a copy of plan that Apply applies with config, in which the values that were unknown at plan are known.
func (d *Driver) ResolveUnknowns(plan *Plan, config Config) *Plan {
	resolved := *plan
	resolved.config = d.encodeConfig(d.schema, config)
	return &resolved
}
