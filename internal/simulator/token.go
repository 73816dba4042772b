package simulator

import (
	"net/http"
	"strings"
	"time"
)

// AccessToken is the token that the token endpoints return. An impersonated account's is AccessToken, a
// colon and its email address. No handler validates either.
const AccessToken = "simulated-token"

func (s *Simulator) routeTokens(mux *http.ServeMux) {
	mux.Handle("POST /token", s.serve(OpToken, issueToken))
	mux.Handle("GET /computeMetadata/v1/instance/service-accounts/{account}/token", s.serve(OpToken, issueToken))
	mux.Handle("POST /v1/projects/{project}/serviceAccounts/{account}", s.serve(OpToken, impersonate))
}

func issueToken(*request) (any, error) {
	return map[string]any{"access_token": AccessToken, "token_type": "Bearer", "expires_in": time.Hour.Seconds()}, nil
}

func impersonate(r *request) (any, error) {
	account, ok := strings.CutSuffix(r.PathValue("account"), ":generateAccessToken")
	if !ok {
		return handleUnknownRoute(r)
	}
	return map[string]string{"accessToken": AccessToken + ":" + account, "expireTime": formatTimestamp(time.Now().Add(time.Hour))}, nil
}
