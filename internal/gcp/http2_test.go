package gcp

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// pipeListener accepts in-memory connections, which work in simulated time.
type pipeListener struct {
	connections chan net.Conn
	closeOnce   func()
}

func (l pipeListener) Accept() (net.Conn, error) {
	if connection, ok := <-l.connections; ok {
		return connection, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	l.closeOnce()
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 443} }

// lossyConnection discards what is written to it once isDead is set.
type lossyConnection struct {
	net.Conn
	isDead *atomic.Bool
}

func (c lossyConnection) Write(content []byte) (int, error) {
	if c.isDead.Load() {
		return len(content), nil
	}
	return c.Conn.Write(content)
}

func TestHTTPClient_ReplacesSilentlyDeadHTTP2Connection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connections := make(chan net.Conn)
		listener := pipeListener{connections, sync.OnceFunc(func() { close(connections) })}
		handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) })
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}, EnableHTTP2: true}
		server.StartTLS()
		defer server.Close()
		client := Config{RequestTimeout: 20 * time.Second}.newHTTPClient()
		pooled := client.Transport.(transport).Transport.(*http.Transport)                   //nolint:forcetypeassert // a panic fails the test
		pooled.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig //nolint:forcetypeassert // as above
		defer pooled.CloseIdleConnections()
		var isLatestDead *atomic.Bool
		pooled.DialContext = func(context.Context, string, string) (net.Conn, error) {
			clientEnd, serverEnd := net.Pipe()
			connections <- serverEnd
			isLatestDead = &atomic.Bool{}
			return lossyConnection{clientEnd, isLatestDead}, nil
		}
		getProtocol := func() string {
			response, err := client.Get(server.URL) //nolint:noctx // the client has a timeout
			if err != nil {
				return err.Error()
			}
			defer response.Body.Close() //nolint:errcheck // read-only
			protocol, _ := io.ReadAll(response.Body)
			return string(protocol)
		}

		actual := getProtocol()
		if actual != "HTTP/2.0" {
			t.Fatalf("the first request gave %q, expected HTTP/2.0", actual)
		}
		synctest.Wait()
		isLatestDead.Store(true)
		for start := time.Now(); time.Since(start) < time.Minute; {
			if actual = getProtocol(); actual == "HTTP/2.0" {
				return
			}
		}
		t.Errorf("no request succeeded within a minute of the connection's loss; the last gave %q", actual)
	})
}
