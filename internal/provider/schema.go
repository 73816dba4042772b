package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/options"
	"terraform.local/terraform-provider-beam/internal/tf"
)

// The provider's attributes.
const (
	project             = "project"
	region              = "region"
	zone                = "zone"
	credentials         = "credentials"
	accessToken         = "access_token"
	impersonate         = "impersonate_service_account"
	billingProject      = "billing_project"
	userProjectOverride = "user_project_override"
	defaultLabels       = "default_labels"
	dataflowEndpoint    = "dataflow_custom_endpoint"
	storageEndpoint     = "storage_custom_endpoint"

	iamCredentialsEndpoint = "iam_credentials_custom_endpoint"
	delegates              = "impersonate_service_account_delegates"
	scopes                 = "scopes"
	universeDomain         = "universe_domain"
	requestTimeout         = "request_timeout"
	attributionLabel       = "add_terraform_attribution_label"

	externalCredentials = "external_credentials"
	audience            = "audience"
	serviceAccountEmail = "service_account_email"
	identityToken       = "identity_token"

	flinkSettings     = "flink"
	flinkToken        = "token"
	caCertificate     = "ca_certificate"
	clientCertificate = "client_certificate"
	clientKey         = "client_key"
)

const (
	// defaultRegion is the region of a provider that sets none.
	defaultRegion       = "us-central1"
	attributionLabelKey = "goog-terraform-provisioned"
)

// setting is an attribute that environment variables can stand in for. The first that is set wins.
type setting struct {
	help, fallback string
	variables      []string
}

// The names and variables are those of hashicorp/google.
var settings = map[string]setting{
	project: {
		help:      "The project of jobs that name none.",
		variables: []string{"GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"},
	},
	region: {
		help: "The region of jobs that name neither a region nor a zone.", fallback: "the region of `zone`, else `" + defaultRegion + "`",
		variables: []string{"GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"},
	},
	zone: {
		help:      "A zone whose region is used if `region` is not set. Dataflow still chooses the workers' zone.",
		variables: []string{"GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"},
	},
	credentials: {
		help: "A credentials file's JSON, or its path. Excludes `access_token`.", fallback: "Application Default Credentials",
		variables: []string{"GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"},
	},
	accessToken: {
		help:      "An OAuth access token, or the path of a file that holds one. It cannot be renewed, so it must outlast the run.",
		variables: []string{"GOOGLE_OAUTH_ACCESS_TOKEN"},
	},
	impersonate: {
		help:      "A service account to act as. The credentials need `roles/iam.serviceAccountTokenCreator` on it.",
		variables: []string{"GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"},
	},
	billingProject: {
		help: "The quota project to use with `user_project_override`.", fallback: "each job's own project",
		variables: []string{"GOOGLE_BILLING_PROJECT"},
	},
	userProjectOverride: {
		help: "Whether calls name a quota project, in place of the credentials' own.", fallback: "`false`",
		variables: []string{"USER_PROJECT_OVERRIDE"},
	},
	dataflowEndpoint: {
		help: "The Dataflow API's URL, ending in `" + gcp.DataflowPath + "`.", fallback: "Google's",
		variables: []string{"GOOGLE_DATAFLOW_CUSTOM_ENDPOINT"},
	},
	storageEndpoint: {
		help: "The Cloud Storage API's URL, ending in `" + gcp.StoragePath + "`.", fallback: "Google's",
		variables: []string{"GOOGLE_STORAGE_CUSTOM_ENDPOINT"},
	},
	iamCredentialsEndpoint: {
		help:     "The URL of the IAM Credentials API, which impersonation calls, ending in `" + gcp.IAMCredentialsPath + "`.",
		fallback: "Google's", variables: []string{"GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT"},
	},
	universeDomain: {
		help:     "The domain of the default endpoints. The credentials must be from the same universe.",
		fallback: "`" + gcp.DefaultUniverseDomain + "`", variables: []string{"GOOGLE_CLOUD_UNIVERSE_DOMAIN"},
	},
	requestTimeout: {help: "The limit on one HTTP request, such as `60s`. It does not limit the wait for a job.", fallback: "`2m`"},
	options.DeletionPolicy: {
		help: "The `deletion_policy` of jobs that set none: `DELETE`, `PREVENT` or `ABANDON`.", fallback: "`DELETE`",
	},
}

func (s setting) description() string {
	var defaults []string
	if len(s.variables) > 0 {
		defaults = append(defaults, "`"+strings.Join(s.variables, "`, `")+"`")
	}
	if s.fallback != "" {
		defaults = append(defaults, s.fallback)
	}
	return s.help + " Default: " + strings.Join(defaults, ", else ") + "."
}

func buildStrings(isRequired bool, helpByName map[string]string) map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for name, help := range helpByName {
		isSecret := name == identityToken || name == flinkToken || name == clientKey
		attributes[name] = schema.StringAttribute{Required: isRequired, Optional: !isRequired, Sensitive: isSecret, MarkdownDescription: help}
	}
	return attributes
}

// externalCredentialsBlock is a list block, as in hashicorp/google, so that the same configuration suits both.
var externalCredentialsBlock = schema.ListNestedBlock{
	MarkdownDescription: "Workload identity federation with an OIDC token, as Terraform Stacks issue. At most one block. " +
		"Excludes `credentials` and `access_token`.",
	NestedObject: schema.NestedBlockObject{Attributes: buildStrings(true, map[string]string{
		audience:            "The resource name of the workload identity pool's provider, starting with `//iam.googleapis.com/`.",
		serviceAccountEmail: "The service account that the federated identity impersonates.",
		identityToken:       "The OIDC token, as a JWT.",
	})},
}

var flinkAttribute = schema.SingleNestedAttribute{
	Optional:            true,
	MarkdownDescription: "The default cluster of `beam_flink_job`, and its credentials. A job with another `endpoint` is called without them.",
	Attributes: buildStrings(false, map[string]string{
		options.Endpoint:  "The base URL of the REST API, for jobs that set no `endpoint`.",
		flinkToken:        "A bearer token for a proxy in front of the cluster. Needs `endpoint`.",
		caCertificate:     "The PEM certificates that verify every server. Default: the system's.",
		clientCertificate: "The PEM certificate for mutual TLS. Needs `client_key` and `endpoint`.",
		clientKey:         "The PEM private key of `client_certificate`.",
	}),
}

func (*beamProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		flinkSettings: flinkAttribute,
		defaultLabels: schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Labels for every Dataflow job. A change takes effect at a job's next launch, and never causes one.",
		},
		options.DefaultOptions: tf.BuildInputAttribute(options.BuildDefaultOptionsAttribute(), options.DataflowKinds, ""),
		attributionLabel: schema.BoolAttribute{
			Optional: true, MarkdownDescription: "Whether to add `" + attributionLabelKey + " = \"true\"` to `default_labels`. Default: `false`.",
		},
		delegates: schema.ListAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "The chain of service accounts through which to impersonate `impersonate_service_account`, in order.",
		},
		scopes: schema.ListAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "The OAuth scopes of the provider's tokens. Default: `" + strings.Join(gcp.DefaultScopes, "` and `") + "`.",
		},
	}
	for name, setting := range settings {
		isSecret := name == credentials || name == accessToken
		attributes[name] = schema.StringAttribute{Optional: true, Sensitive: isSecret, MarkdownDescription: setting.description()}
	}
	attributes[userProjectOverride] = schema.BoolAttribute{Optional: true, MarkdownDescription: settings[userProjectOverride].description()}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Runs Apache Beam pipelines, on Google Cloud Dataflow and on other runners.",
		Attributes:          attributes, Blocks: map[string]schema.Block{externalCredentials: externalCredentialsBlock},
	}
}
