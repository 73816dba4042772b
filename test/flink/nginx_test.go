//go:build flink && linux

package flink_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"terraform.local/terraform-provider-beam/internal/acctest"
)

const proxyToken = "dummy-proxy-token"

// nginx ignores the user directive unless root runs it, and its default user may not exist.
const nginxConfigFormat = `
user root;
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path temp;
  proxy_temp_path temp;
  fastcgi_temp_path temp;
  uwsgi_temp_path temp;
  scgi_temp_path temp;
  server {
    listen %s ssl;
    ssl_certificate server.pem;
    ssl_certificate_key server.key;
    ssl_client_certificate client.pem;
    ssl_verify_client on;
    client_max_body_size 0;
    location /flink/ {
      if ($http_authorization != "Bearer %s") { return 401; }
      proxy_http_version 1.1;
      proxy_request_buffering off;
      proxy_pass %s/;
    }
  }
}
`

// startNginx puts nginx between the workspace and its cluster. It serves TLS under a path prefix,
// and requires a client certificate and a bearer token.
func (w *counterWorkspace) startNginx(tb testing.TB) {
	tb.Helper()
	directory, address := tb.TempDir(), "127.0.0.1:"+findFreePort(tb)
	writeKeyPair(tb, directory, "server")
	writeKeyPair(tb, directory, "client")
	config := acctest.WriteFile(tb, filepath.Join(directory, "nginx.conf"),
		fmt.Sprintf(nginxConfigFormat, address, proxyToken, w.cluster.Endpoint()))
	nginx := acctest.Program{Path: acctest.GetToolPath(tb, "nginx/sbin/nginx")}.Command(tb, "-p", directory, "-c", config, "-e", "stderr")
	nginx.Stderr = os.Stderr
	acctest.RequireNoError(tb, nginx.Start())
	tb.Cleanup(func() { _ = nginx.Wait() }) // the test's context has killed it
	acctest.WaitUntil(tb, "nginx listens", func() bool {
		connection, err := new(net.Dialer).DialContext(tb.Context(), "tcp", address)
		return err == nil && connection.Close() == nil
	})

	formatFileCall := func(name string) string { return fmt.Sprintf("file(%q)", filepath.Join(directory, name)) }
	w.provider = values{
		"endpoint": strconv.Quote("https://" + address + "/flink/"), "token": strconv.Quote(proxyToken),
		"ca_certificate":     formatFileCall("server.pem"),
		"client_certificate": formatFileCall("client.pem"), "client_key": formatFileCall("client.key"),
	}
}

// writeKeyPair writes a self-signed certificate for 127.0.0.1 to NAME.pem, and its key to NAME.key.
func writeKeyPair(tb testing.TB, directory, name string) {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	acctest.RequireNoError(tb, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	acctest.RequireNoError(tb, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	acctest.RequireNoError(tb, err)
	acctest.WriteFile(tb, filepath.Join(directory, name+".pem"),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	acctest.WriteFile(tb, filepath.Join(directory, name+".key"),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})))
}
