package options

import (
	"slices"
	"testing"
)

func TestFindLikelySecrets_SearchesEveryInput(t *testing.T) {
	type entries = map[string]any
	for _, c := range []struct {
		config Config
		// expected is empty if config has no secret.
		expected string
	}{
		{Config{Parameters: entries{"dbPassword": "hunter2"}}, "hunter2"},
		{Config{Parameters: entries{"url": "jdbc:mysql://db/orders?user=a&password=hunter2&ssl=true"}}, "hunter2"},
		{Config{Parameters: entries{"url": "postgres://etl:hunter2@db/orders"}}, "hunter2"},
		{Config{Parameters: entries{"header": "Bearer abcdefgh"}}, "abcdefgh"},
		{Config{Parameters: entries{"config": "user: etl\npassword: \"two words\"\n"}}, "two words"},
		{Config{Environment: entries{"API_KEY": "abcdefgh"}}, "abcdefgh"},
		{Config{LaunchOptions: entries{"token": "abcdefgh"}}, "abcdefgh"},
		{Config{"group": entries{"map": entries{"ssl.keystore.password": "hunter2"}}}, "hunter2"},
		{Config{additionalPipelineOptions: []any{"password=two; words"}}, "two; words"},
		{Config{Command: []any{"java", "-Ddb.password=hunter2"}}, "hunter2"},
		{Config{Command: []any{"python", "main.py", "--password", "two words"}}, "two words"},
		{Config{Command: []any{"sh", "-c", "python main.py --password 'two words' --n 1"}}, "two words"},
		{Config{Command: []any{"sh", "-c", "DB_PASSWORD=hunter2 python main.py"}}, "hunter2"},
		{Config{Parameters: entries{"usePassword": "true", "rowKey": "id", "input": "gs://example-bucket/tokens.txt"}}, ""},
		{Config{Command: []any{"python", "tokenize.py", "--ask_password", "--input=example.txt"}}, ""},
		{Config{Labels: entries{"key": "data-platform"}, Parameters: Unknown{}}, ""},
	} {
		if actual := c.config.FindLikelySecrets(); c.expected == "" && len(actual) > 0 ||
			c.expected != "" && !slices.Contains(actual, c.expected) {
			t.Errorf("%v: actual %q, expected %q", c.config, actual, c.expected)
		}
	}
}
