package provider

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/terraform-provider-beam/internal/gcp"
	"terraform.local/terraform-provider-beam/internal/options"
)

// buildClientConfig returns the settings of the Google client.
func (s settingParser) buildClientConfig() gcp.Config {
	config := gcp.Config{
		Credentials: s.values[credentials], AccessToken: s.values[accessToken], ExternalAccount: s.parseExternalCredentials(),
		ImpersonateServiceAccount: s.parseServiceAccount(impersonate, s.values[impersonate]), Scopes: s.listItems(scopes),
		BillingProject: s.values[billingProject], UserProjectOverride: s.parseUserProjectOverride(),
		UniverseDomain: s.parseUniverseDomain(), RequestTimeout: s.parseRequestTimeout(),
		DataflowEndpoint:       s.parseEndpoint(dataflowEndpoint, gcp.DataflowPath),
		StorageEndpoint:        s.parseEndpoint(storageEndpoint, gcp.StoragePath),
		IAMCredentialsEndpoint: s.parseEndpoint(iamCredentialsEndpoint, gcp.IAMCredentialsPath),
	}
	for _, delegate := range s.listItems(delegates) {
		config.Delegates = append(config.Delegates, s.parseServiceAccount(delegates, delegate))
	}
	if len(config.Delegates) > 0 && s.values[impersonate] == "" && s.config[impersonate] != (options.Unknown{}) {
		s.diags.AddAttributeWarning(path.Root(delegates), "Setting has no effect", delegates+" is ignored, since "+impersonate+" is not set.")
	}
	return config
}

// listItems returns the known items of a list attribute that are not blank.
func (s settingParser) listItems(attribute string) (texts []string) {
	items, _ := s.config[attribute].([]any)
	for _, item := range items {
		if text, _ := item.(string); strings.TrimSpace(text) != "" {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

func (s settingParser) parseExternalCredentials() *gcp.ExternalAccount {
	blocks, _ := s.config[externalCredentials].([]any)
	if len(blocks) == 0 {
		return nil
	}
	if len(blocks) > 1 {
		s.addError(externalCredentials, "Conflicting credentials", "The provider can have only one external_credentials block.")
	}
	block, _ := blocks[0].(map[string]any)
	getRequired := func(name string) string {
		text := strings.TrimSpace(options.Config(block).Text(name))
		if text == "" && block != nil && block[name] != (options.Unknown{}) {
			s.addError(externalCredentials, "Missing "+name, "%s.%s must not be empty.", externalCredentials, name)
		}
		return text
	}
	return &gcp.ExternalAccount{
		Audience: getRequired(audience), IdentityToken: getRequired(identityToken),
		ServiceAccount: s.parseServiceAccount(externalCredentials, getRequired(serviceAccountEmail)),
	}
}

// The account becomes part of a URL. google_service_account gives it alone or in a resource name.
var accountPattern = regexp.MustCompile(`^(?:projects/[^/]+/serviceAccounts/)?([\w.+-]+@[\w.-]+|\d+)$`)

func (s settingParser) parseServiceAccount(attribute, configured string) string {
	if match := accountPattern.FindStringSubmatch(configured); match != nil {
		return match[1]
	}
	if configured != "" {
		s.reportInvalid(attribute, "A service account in %s must be one email address "+
			"with no serviceAccount: prefix, such as `deployer@example-project.iam.gserviceaccount.com`, but is %q.", attribute, configured)
	}
	return ""
}

func (s settingParser) parseUserProjectOverride() bool {
	configured := s.values[userProjectOverride]
	override, err := strconv.ParseBool(strings.ToLower(configured))
	if err != nil && configured != "" {
		s.reportInvalid(userProjectOverride, "USER_PROJECT_OVERRIDE must be true or false, but is %q.", configured)
	}
	return override
}

var domainPattern = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+$`)

func (s settingParser) parseUniverseDomain() string {
	domain := strings.ToLower(s.values[universeDomain])
	if domain != "" && !domainPattern.MatchString(domain) {
		s.reportInvalid(universeDomain, "%s must be a domain name, such as `%s`, but is %q.",
			universeDomain, gcp.DefaultUniverseDomain, s.values[universeDomain])
	}
	return domain
}

func (s settingParser) parseRequestTimeout() time.Duration {
	configured := s.values[requestTimeout]
	timeout, err := time.ParseDuration(strings.ToLower(configured))
	if configured != "" && (err != nil || timeout < 0) {
		s.reportInvalid(requestTimeout, "%s must be a duration, such as `60s`, but is %q.", requestTimeout, configured)
	}
	return timeout
}

func (s settingParser) parseEndpoint(attribute, suffix string) string {
	configured := s.values[attribute]
	if configured == "" {
		return ""
	}
	normalized := strings.TrimRight(configured, "/") + "/"
	if parsed, err := url.Parse(normalized); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" ||
		!strings.HasSuffix(normalized, suffix) || strings.ContainsAny(normalized, "?#") {
		s.reportInvalid(attribute, "%s must be an http or https URL that ends in %s, such as `http://127.0.0.1:8085%[2]s`, but is %q.",
			attribute, suffix, configured)
	}
	return normalized
}
