package simulator

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
)

// Transport returns a RoundTripper that handles requests for any host in process.
func (s *Simulator) Transport() http.RoundTripper {
	return transport{s, s.baseURL}
}

type transport struct {
	handler http.Handler
	baseURL string
}

// GetBaseURL returns a loopback URL that is unique to the simulator, for clients that store data by endpoint.
func (t transport) GetBaseURL() string { return t.baseURL }

type localConnection struct {
	*httptest.ResponseRecorder
	dropped bool
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	incoming := r.Clone(r.Context())
	incoming.Host = cmp.Or(r.Host, r.URL.Host)
	if incoming.Body == nil {
		incoming.Body = http.NoBody
	}
	defer func(body io.Closer) { _ = body.Close() }(incoming.Body)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	connection := &localConnection{ResponseRecorder: httptest.NewRecorder()}
	t.handler.ServeHTTP(connection, incoming)
	if connection.dropped {
		return nil, cmp.Or(r.Context().Err(), io.ErrUnexpectedEOF)
	}
	response := connection.Result()
	response.Request = r
	return response, nil
}
