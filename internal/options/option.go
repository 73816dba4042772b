// Package options defines the table of job attributes. Validation, API requests, SDK flags, change classes and import
// all derive from it.
package options

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Type is an attribute's type. Collections hold strings.
type Type uint8

// The types.
const (
	String Type = iota
	Int
	Float
	Bool
	List
	Set
	Map
	// Object is an option with named fields, which are its Members. Only worker_accelerator has this type.
	Object
	// Group is a nested attribute. Its Members are options named GROUP.NAME.
	Group
	// ObjectList is a list of objects, whose fields are its Members. Only autoscaling_schedules has this type.
	ObjectList
)

func (t Type) isCollection() bool { return t == List || t == Set || t == Map }

// ChangeClass is what changing an attribute does to a streaming job, from least to most disruptive.
type ChangeClass uint8

// The change classes.
const (
	StateOnly ChangeClass = iota
	InFlight
	Update
	Replace
)

// Presence specifies who supplies an attribute's value.
type Presence uint8

// The Presence values.
const (
	Optional Presence = iota
	Required
	// Defaulted attributes are computed by the provider when they are not configured.
	Defaulted
	// WriteOnly attributes never enter a plan or state.
	WriteOnly
	// Computed attributes are derived from the others at plan time, and cannot be configured.
	Computed
	// Reserved options cannot be set on a resource. beam_pipeline_options accepts them.
	Reserved
	// RawOnly options have no attribute. They are validated in the raw list that holds them, and stay there.
	RawOnly
)

// Option is one entry of the table.
type Option struct {
	// Name is the attribute's path: NAME, or GROUP.NAME for a member of a group.
	Name     string
	Type     Type
	Help     string
	Rule     Rule
	Presence Presence
	// Default documents the behavior when the option is unset. It is never sent.
	Default string
	// Fallback is the value of a Defaulted attribute that depends on the configuration alone.
	Fallback func(*Resolved) Value
	Change   ChangeClass
	// Only lists the kinds that have the option. Zero means the kinds of its group, or DataflowKinds.
	Only Kind
	// Runners lists the runners that read the option. Nil means all.
	Runners []string
	// Subject is the heading under which the reference pages list the attribute.
	Subject string
	// Members are the attributes of a Group or an Object.
	Members []*Option
	// Tristate marks a boolean for which false differs from unset.
	Tristate bool
	// AlwaysOn marks a boolean that the Python and Go SDKs always enable.
	AlwaysOn bool

	Java, Python, Go Flag
	// Field is the option's field in a template launch's environment, on the kinds in FieldOn, which defaults to Templates.
	Field   string
	FieldOn Kind
	// Item encodes the option as a list item where it has neither a flag nor a field.
	Item *Item
	// Bundles maps a value to the experiments that set it together. They are sent if the option has no flag, and to
	// classic templates.
	Bundles map[string][]string
	// Label is the key of the job label that carries the option.
	Label string
	// Live is set for options that jobs.update can change on a running job.
	Live  *ScalingField
	Shown ResponseMapping

	// flags lists the SDKs whose flag is named after the attribute: in camel case in Java, and unchanged in Python and Go.
	flags sdkSet
	// list names the raw list in which the option is an Item that is named after the attribute.
	list string
	// flagName, in snake case, replaces the attribute's name in those flags and that item.
	flagName string
	// isSetting marks an attribute of the resource that is not a pipeline option.
	isSetting bool
	// constraints are the option's rules that involve other options or the job type.
	constraints constraints
	// startsNoJob marks a Reserved option with which a launch creates no running job.
	startsNoJob bool
	// index is the position in All.
	index int
}

// Flag is an option's command-line form in one SDK.
type Flag struct {
	Name string
	// Aliases are other names that the SDK reads.
	Aliases []string
	// Values maps a canonical value to the SDK's value where they differ.
	Values map[string]string
	// Switches maps each value to a flag without an argument. It replaces Name.
	Switches map[string]string
	// Unit is appended to the value.
	Unit string
	// Accepts limits the values to those that this SDK takes.
	Accepts Rule
	// Repeated marks a list that takes one flag for each item. All of Python's do.
	Repeated bool
	// PairSeparator joins a map's key and value into a list item. Without it, a map is one JSON object.
	PairSeparator string
}

// ScalingField describes how jobs.update sets an option on a running job.
type ScalingField struct {
	// Field and Mask name the same member of runtimeUpdatableParams, in JSON and in an update mask.
	Field, Mask string
	// Default is the service's documented value, which a job returns to when the option is removed.
	Default string
	// ResetByMask is set where the mask alone restores the default.
	ResetByMask bool
	// AfterLaunch is set where a template launch cannot carry the option.
	AfterLaunch bool
}

// ResponseMapping locates an option in a jobs.get response, outside sdkPipelineOptions.
type ResponseMapping struct {
	// Path is the value's JSON path under the job's environment. It selects the first element of a list.
	Path string
	// Always is true if a full response without the value proves that the option is unset.
	Always bool
	// Chosen matches the defaults that the service reports at Path.
	Chosen *regexp.Regexp
	// Filled matches the defaults that a launcher or SDK supplies, anywhere in the response.
	Filled *regexp.Regexp
	// Never is true if sdkPipelineOptions does not report the requested value.
	Never bool
}

// On reports whether kind has the attribute.
func (o *Option) On(kind Kind) bool {
	return o.Presence != Reserved && o.Presence != RawOnly && o.appliesTo(kind)
}

func (o *Option) appliesTo(kind Kind) bool { return cmp.Or(o.Only, DataflowKinds)&kind != 0 }

// ShortName returns the attribute's name within its group.
func (o *Option) ShortName() string { return o.Name[strings.LastIndex(o.Name, ".")+1:] }

// IsNested reports whether the option is a member of a group.
func (o *Option) IsNested() bool { return strings.Contains(o.Name, ".") }

// IsReadByDataflow reports whether the Dataflow runner reads the option.
func (o *Option) IsReadByDataflow() bool {
	return o.Runners == nil || slices.Contains(o.Runners, DataflowRunner)
}

func (o *Option) isDataflowOnly() bool { return slices.Equal(o.Runners, dataflowOnly) }

// ListMembers returns the members of a Group or Object that kind has.
func (o *Option) ListMembers(kind Kind) []*Option {
	return Filter(o.Members, func(member *Option) bool { return member.On(kind) })
}

// IsPipelineOption is true for Beam's options and false for the resource's own settings.
func (o *Option) IsPipelineOption() bool { return !o.isSetting }

// Flag returns the option's flag in sdk, or the zero Flag if sdk has none.
func (o *Option) Flag(sdk SDK) Flag {
	switch sdk {
	case Java:
		return o.Java
	case Python:
		return o.Python
	case Go:
		return o.Go
	}
	return Flag{}
}

// HasField reports whether a template launch of kind has an API field for the option.
func (o *Option) HasField(kind Kind) bool { return o.FieldOn&kind != 0 }

// isSentAsItem reports whether a launch of kind carries the option in the experiments or the service options.
func (o *Option) isSentAsItem(kind Kind) bool {
	return o.Item != nil && o.Item.List != "" && !o.HasField(kind) && (kind.IsTemplate() || !o.hasFlags())
}

func (o *Option) hasFlags() bool { return o.Java.exists() || o.Python.exists() || o.Go.exists() }

func (o *Option) needsStreamingEngine() bool {
	return o.Name == CreateFromSnapshot || o.Name == AutoscalingSchedules || o.Live != nil && o.Name != maxWorkers
}

// SetAfterLaunch reports whether the option reaches a job of this kind only once it runs.
func (o *Option) SetAfterLaunch(kind Kind) bool {
	return o.Name == AutoscalingSchedules || kind.IsTemplate() && o.Live != nil && o.Live.AfterLaunch
}

// ViaPipelineOptions reports whether a template of this kind gets the option as an additional
// pipeline option, which has to be spelled for its SDK.
func (o *Option) ViaPipelineOptions(kind Kind) bool {
	return kind.IsTemplate() && o.On(kind) && o.hasFlags() && !o.HasField(kind) && !o.isSentAsItem(kind) && !isRequestPart(o.Name)
}

// isRequestPart is true for the options that a template launch carries outside its environment.
func isRequestPart(name string) bool {
	return name == Name || name == Project || name == Region || name == TransformNameMapping
}

func (f Flag) exists() bool { return f.Name != "" || f.Switches != nil }

// ListNames lists every name under which the SDK reads the option.
func (f Flag) ListNames() []string {
	switches := MapSlice(sortedKeys(f.Switches), func(value string) string { return f.Switches[value] })
	return Filter(slices.Concat([]string{f.Name}, switches, f.Aliases), func(name string) bool { return name != "" })
}

// Kind is a way to launch a job. Kinds combine as a bit set.
type Kind uint8

// The kinds, and the sets of them that the table uses.
const (
	Classic Kind = 1 << iota
	Flex
	Program
	// FlinkJar is a Java jar on a Flink session cluster. It has only the options that name it in Option.Only.
	FlinkJar
	yamlResource

	// YAML is the kind of beam_yaml_job's schema and import. Its jobs have the kind Flex.
	YAML = Flex | yamlResource

	Templates = Classic | Flex
	// DataflowKinds can launch a Dataflow job. They are the default of Option.Only.
	DataflowKinds = Templates | Program
)

// Kinds lists the kinds that can launch a Dataflow job.
var Kinds = []Kind{Classic, Flex, Program}

// ListResourceKinds returns Kinds, YAML and FlinkJar.
func ListResourceKinds() []Kind { return append([]Kind{YAML, FlinkJar}, Kinds...) }

// GetLaunchKind returns Flex for YAML, and otherwise k.
func (k Kind) GetLaunchKind() Kind { return k &^ yamlResource }

// Resource returns the name of the resource type that launches this kind.
func (k Kind) Resource() string {
	return map[Kind]string{
		Classic: "beam_dataflow_job", Flex: "beam_flex_template_job", Program: "beam_pipeline_job", FlinkJar: "beam_flink_job",
		YAML: "beam_yaml_job",
	}[k]
}

func (k Kind) String() string {
	return map[Kind]string{
		Classic: "classic template", Flex: "Flex template", Program: "Beam program", FlinkJar: "Flink jar", YAML: "Beam YAML pipeline",
	}[k]
}

// IsTemplate is true if options are sent in a launch request, and false if they are command-line flags.
func (k Kind) IsTemplate() bool { return k&Templates != 0 }

// SDK is a Beam SDK's language. It is empty where that is not known.
type SDK string

// The SDKs.
const (
	Java   SDK = "java"
	Python SDK = "python"
	Go     SDK = "go"
)

// SDKs lists each SDK.
var SDKs = []SDK{Java, Python, Go}

// Title returns the language's capitalized name.
func (s SDK) Title() string {
	return map[SDK]string{Java: "Java", Python: "Python", Go: "Go"}[s]
}
