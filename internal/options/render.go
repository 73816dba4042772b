package options

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-beam/internal/diagnostic"
)

// Launch is what the provider adds to the configuration for one launch.
type Launch struct {
	// Labels are all the labels that the job gets.
	Labels map[string]string
	// Update replaces the running job of the same name.
	Update bool
	// Restore sends create_from_snapshot.
	Restore bool
	// Async asks a program not to wait for its job.
	Async bool
}

// getLaunchValues returns the options to render as flags or API fields, and the parameters. The raw lists in values
// include the options that are sent as items.
func (r *Resolved) getLaunchValues(launch Launch) (values map[string]Value, parameters map[string]string) {
	values, parameters = maps.Clone(r.values), maps.Collect(maps.All(r.Entries(Parameters)))
	values[Labels] = Value{Entries: launch.Labels}
	if !launch.Restore {
		delete(values, CreateFromSnapshot)
	}
	if !launch.Update {
		delete(values, TransformNameMapping)
	}
	if r.Kind == Flex && r.Has(networkTags) && !r.Has(launcherNetworkTags) {
		r.addItems(values, Experiments, Lookup(Flex, launcherNetworkTags).Item.format(r.values[networkTags]))
	}
	for name, value := range r.values {
		option := Lookup(r.Kind, name)
		if option.isSetting || option.SetAfterLaunch(r.Kind) || r.addRawItems(values, option) {
			delete(values, name)
			continue
		}
		if !option.Type.isCollection() && r.moveToParameters(values, parameters, option) {
			continue
		}
		if option.Bundles != nil && (r.Kind == Classic || !option.hasFlags()) {
			r.addItems(values, Experiments, option.Bundles[value.Text]...)
		}
		if option.isSentAsItem(r.Kind) {
			delete(values, name)
			r.addItems(values, option.Item.List, option.Item.format(value))
		}
	}
	// A collection is complete only after the loop above has added its items.
	for name := range r.rawForms {
		if option := Lookup(r.Kind, name); option.Type.isCollection() {
			r.moveToParameters(values, parameters, option)
		}
	}
	maps.DeleteFunc(values, func(_ string, value Value) bool { return !value.IsSet() })
	return values, parameters
}

// addItems adds the non-empty items to list. Templates take service options as experiments.
func (r *Resolved) addItems(values map[string]Value, list string, items ...string) {
	if r.Kind.IsTemplate() && list == ServiceOptions {
		list = Experiments
	}
	items = SortedSet(slices.Concat(values[list].Items, items))
	values[list] = Value{Items: slices.DeleteFunc(items, func(item string) bool { return item == "" })}
}

// addRawItems adds the option's verbatim experiments and service options. It returns true if they replace the option.
func (r *Resolved) addRawItems(values map[string]Value, option *Option) bool {
	isVerbatimItem := func(form rawForm) bool { return form.isVerbatim && form.attribute != Parameters }
	isOnlyRaw := r.isOnlyRaw(option.Name, isVerbatimItem)
	for _, form := range r.rawForms[option.Name] {
		if isVerbatimItem(form) && (isOnlyRaw || !option.Type.isCollection()) {
			r.addItems(values, form.attribute, form.text)
		}
	}
	return isOnlyRaw
}

// moveToParameters sends the option as a parameter if it is configured as one, or if the template declares it. It
// reports whether the option is then sent only as a parameter.
func (r *Resolved) moveToParameters(values map[string]Value, parameters map[string]string, option *Option) (isMoved bool) {
	value, isSent := values[option.Name]
	for _, form := range r.rawForms[option.Name] {
		switch {
		case form.attribute != Parameters || !isSent || option.Name == Labels && r.OnDataflow():
			continue
		case form.isVerbatim && (!option.Type.isCollection() || form.value.Equal(value)):
			parameters[form.key] = form.text
		case form.isDeclared:
			parameters[form.key] = form.alias.formatArgument(value)
		default:
			continue
		}
		// A parameter under another SDK's name does not set Beam's option.
		isMoved = isMoved || form.alias.SDK != "" && (r.SDK() == "" || form.alias.SDK == r.SDK())
	}
	if isMoved {
		delete(values, option.Name)
	}
	return isMoved
}

// getFlagSDK returns the SDK in whose syntax the option is sent, or "" if that is not known.
func (r *Resolved) getFlagSDK(name string) SDK {
	if forms := r.rawForms[name]; r.SDK() == "" && len(forms) > 0 && forms[0].alias.Option.IsNested() {
		return forms[0].alias.SDK
	}
	return cmp.Or(r.SDK(), r.inferredSDK)
}

// formatFlags returns the option's flags in sdk, without their dashes. It returns nil if sdk has no such flag.
func (o *Option) formatFlags(sdk SDK, value Value) []string {
	flag, items := o.Flag(sdk), value.Items
	toFlagValue := func(text string) string { return cmp.Or(flag.Values[text], text) }
	switch {
	case !flag.exists():
		return nil
	case flag.Switches != nil && flag.Switches[value.Text] == "":
		return []string{}
	case flag.Switches != nil:
		return []string{flag.Switches[value.Text]}
	case o.Type == Map && flag.PairSeparator == "":
		entries := map[string]string{}
		for key, entry := range value.Entries {
			entries[key] = toFlagValue(entry)
		}
		return []string{flag.Name + "=" + FormatValue(entries)}
	case o.Type == Map:
		for _, key := range sortedKeys(value.Entries) {
			items = append(items, key+flag.PairSeparator+value.Entries[key])
		}
	case !o.Type.isCollection():
		return []string{flag.Name + "=" + toFlagValue(value.Text) + flag.Unit}
	}
	if sdk != Python && !flag.Repeated {
		items = []string{strings.Join(items, ",")}
	}
	return addPrefix(flag.Name+"=", items)
}

// BuildArguments returns a program's flags, one per argument.
func (r *Resolved) BuildArguments(launch Launch) []string {
	sdk, enabled := r.SDK(), Value{Text: textTrue}
	values, parameters := r.getLaunchValues(launch)
	if launch.Update {
		values[update] = enabled
		if sdk == Python {
			values[Streaming] = enabled // Python validates --update before it detects an unbounded source
		}
	}
	if launch.Async {
		values[async] = enabled
	}
	if _, isSent := values[Runner]; isSent && r.usesTestDataflowRunner() {
		values[Runner] = Value{Text: testDataflowRunner}
	}
	var flags []string
	for _, option := range sortOptions(r.Kind, sortedKeys(values)) {
		flags = append(flags, option.formatFlags(sdk, values[option.Name])...)
	}
	// The pipeline's own flags come last, so that they override a Beam flag that argparse takes for their abbreviation.
	flags = append(flags, r.Items(additionalPipelineOptions)...)
	for _, key := range sortedKeys(parameters) {
		flags = append(flags, key+"="+parameters[key])
	}
	return addPrefix("--", flags)
}

// BuildCommand returns command followed by the flags of BuildArguments. A flag of command that argparse could
// overwrite with one of those flags moves to the end.
func (r *Resolved) BuildCommand(launch Launch) []string {
	command, arguments := r.Items(Command), r.BuildArguments(launch)
	var kept, moved []string
	next := 0
	for _, flag := range r.listCommandFlags() {
		if r.SDK() == Python && findAbbreviation(flag.name, arguments) != "" {
			kept, moved = append(kept, command[next:flag.start]...), append(moved, command[flag.start:flag.end]...)
			next = flag.end
		}
	}
	return slices.Concat(kept, command[next:], arguments, moved)
}

// ListOptionsNeedingSDK lists the options that cannot be sent until the template's language is known.
func (r *Resolved) ListOptionsNeedingSDK() []string {
	if r.SDK() != "" {
		return nil
	}
	return slices.DeleteFunc(sortedKeys(r.values), func(name string) bool {
		return !r.isKnown(name) || !Lookup(r.Kind, name).ViaPipelineOptions(r.Kind) || r.getFlagSDK(name) != "" ||
			r.isOnlyRaw(name, func(form rawForm) bool { return form.isVerbatim })
	})
}

// BuildTemplateEnvironment returns the environment of a template launch, keyed by API field name.
func (r *Resolved) BuildTemplateEnvironment(launch Launch) (map[string]any, error) {
	// The template can reveal an error that the plan did not. The invalid value would be omitted from the request.
	if i := slices.IndexFunc(r.Diagnostics, func(finding diagnostic.Diagnostic) bool { return !finding.Warning }); i >= 0 {
		return nil, errors.New(strings.TrimSuffix(r.Diagnostics[i].Detail, "."))
	}
	if names := r.ListOptionsNeedingSDK(); len(names) > 0 {
		return nil, fmt.Errorf(`%s must be spelled for the template's language, which could not be read from it. Set sdk, such as sdk = "java"`,
			strings.Join(names, ", "))
	}
	values, _ := r.getLaunchValues(launch)
	extra := slices.Clone(r.Items(additionalPipelineOptions))
	for _, name := range sortedKeys(values) {
		if option := Lookup(r.Kind, name); option.ViaPipelineOptions(r.Kind) {
			sdk := r.getFlagSDK(name)
			flags := option.formatFlags(sdk, values[name])
			if flags == nil {
				return nil, fmt.Errorf("the template is written in %s, whose SDK has no %s option", sdk.Title(), name)
			}
			extra = append(extra, flags...)
		}
	}
	values[additionalPipelineOptions] = Value{Items: extra}
	environment := map[string]any{}
	for name, value := range values {
		if option := Lookup(r.Kind, name); option.HasField(r.Kind) && value.IsSet() {
			environment[option.Field] = value.ToJSONValue(option.Type)
		}
	}
	return environment, nil
}

// BuildTemplateParameters returns the parameters of a template launch, including secret_parameters_wo.
func (r *Resolved) BuildTemplateParameters() map[string]string {
	_, parameters := r.getLaunchValues(Launch{})
	maps.Copy(parameters, r.Entries(SecretParameters))
	return parameters
}

// InFlightOptions are the options that jobs.update can change on a running Streaming Engine job.
var InFlightOptions = Filter(All, func(option *Option) bool { return option.Live != nil })

// BuildScalingUpdate returns the runtimeUpdatableParams and update mask that set the named options to their configured
// values. An unset option is reset to the service's default.
func (r *Resolved) BuildScalingUpdate(names []string) (params map[string]any, mask string) {
	params = map[string]any{}
	var paths []string
	for _, option := range InFlightOptions {
		if !slices.Contains(names, option.Name) {
			continue
		}
		paths = append(paths, "runtime_updatable_params."+option.Live.Mask)
		if r.Has(option.Name) || !option.Live.ResetByMask {
			params[option.Live.Field] = Value{Text: cmp.Or(r.Text(option.Name), option.Live.Default)}.ToJSONValue(option.Type)
		}
	}
	if slices.Contains(names, AutoscalingSchedules) {
		paths, params["schedules"] = append(paths, "runtime_updatable_params.schedules"), r.buildScheduleRequests()
	}
	return params, strings.Join(paths, ",")
}

// ParseScalingValues returns the valid values in a job's runtimeUpdatableParams, by option name.
func ParseScalingValues(params map[string]any) map[string]string {
	values := map[string]string{}
	for _, option := range InFlightOptions {
		if value, err := option.Rule.Normalize(FormatValue(params[option.Live.Field])); err == nil && value != "" {
			values[option.Name] = value
		}
	}
	return values
}
