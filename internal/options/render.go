package options

import (
	"cmp"
	"maps"
	"slices"
	"strings"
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

// launchValues is the content of one launch.
type launchValues struct {
	// options holds the options to render as flags or API fields. The raw lists include the options sent as items.
	options    map[string]Value
	parameters map[string]string
}

func (r *Resolved) getLaunchValues(launch Launch) launchValues {
	values := launchValues{options: maps.Clone(r.values), parameters: map[string]string{}}
	maps.Copy(values.parameters, r.Entries(Parameters))
	values.options[Labels] = Value{Entries: launch.Labels}
	if !launch.Restore {
		delete(values.options, CreateFromSnapshot)
	}
	if !launch.Update {
		delete(values.options, TransformNameMapping)
	}
	if r.Kind == Flex && r.Has(networkTags) && !r.Has(launcherNetworkTags) {
		r.addItems(values.options, Experiments, Lookup(Flex, launcherNetworkTags).Item.format(r.values[networkTags]))
	}
	for name, value := range r.values {
		option := Lookup(r.Kind, name)
		if option.isSetting || option.SetAfterLaunch(r.Kind) || r.addRawItems(values.options, option) {
			delete(values.options, name)
			continue
		}
		if !option.Type.isCollection() && r.moveToParameters(values, option) {
			continue
		}
		if option.Bundles != nil && (r.Kind == Classic || !option.hasFlags()) {
			r.addItems(values.options, Experiments, option.Bundles[value.Text]...)
		}
		if option.isSentAsItem(r.Kind) {
			delete(values.options, name)
			r.addItems(values.options, option.Item.List, option.Item.format(value))
		}
	}
	// A collection is complete only after the loop above has added its items.
	for name := range r.rawForms {
		if option := Lookup(r.Kind, name); option.Type.isCollection() {
			r.moveToParameters(values, option)
		}
	}
	maps.DeleteFunc(values.options, func(_ string, value Value) bool { return !value.IsSet() })
	return values
}

// addItems adds the non-empty items to list. Templates take service options as experiments.
func (r *Resolved) addItems(values map[string]Value, list string, items ...string) {
	if r.Kind.IsTemplate() && list == ServiceOptions {
		list = Experiments
	}
	values[list] = Value{Items: slices.DeleteFunc(SortedSet(slices.Concat(values[list].Items, items)), func(item string) bool { return item == "" })}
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
func (r *Resolved) moveToParameters(values launchValues, option *Option) (isMoved bool) {
	value, isSent := values.options[option.Name]
	for _, form := range r.rawForms[option.Name] {
		switch {
		case form.attribute != Parameters || !isSent || option.Name == Labels && r.OnDataflow():
			continue
		case form.isVerbatim && (!option.Type.isCollection() || form.value.Equal(value)):
			values.parameters[form.key] = form.text
		case form.isDeclared:
			values.parameters[form.key] = form.alias.formatArgument(value)
		default:
			continue
		}
		// A parameter under another SDK's name does not set Beam's option.
		isMoved = isMoved || form.alias.SDK != "" && (r.SDK() == "" || form.alias.SDK == r.SDK())
	}
	if isMoved {
		delete(values.options, option.Name)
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
	flags := make([]string, len(items))
	for i, item := range items {
		flags[i] = flag.Name + "=" + item
	}
	return flags
}
