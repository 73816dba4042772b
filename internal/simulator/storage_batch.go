package simulator

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strings"
)

// handleBatch handles a Cloud Storage batch request, which the Java SDK uses to check for staged files.
func (s *Simulator) handleBatch(r *request) (any, error) {
	var combined bytes.Buffer
	writer := multipart.NewWriter(&combined)
	for parts := r.newPartReader(); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if err := s.handleBatchPart(r, part, writer); err != nil {
			return nil, err
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "multipart/mixed; boundary="+writer.Boundary())
		_, _ = combined.WriteTo(w)
	}), writer.Close()
}

func (s *Simulator) handleBatchPart(r *request, part *multipart.Part, writer *multipart.Writer) error {
	// The blank line that ends a part's headers may have been consumed as part of the boundary.
	inner, err := http.ReadRequest(bufio.NewReader(io.MultiReader(io.LimitReader(part, requestLimit), strings.NewReader("\r\n\r\n"))))
	if err != nil {
		return err
	}
	if !strings.HasPrefix(inner.URL.Path, "/storage/v1/") {
		return newInvalidValueError("path", inner.URL.Path)
	}
	response, err := s.Transport().RoundTrip(inner.WithContext(r.Context()))
	if err != nil {
		return newHTTPError(http.StatusServiceUnavailable, "%v", err)
	}
	defer func() { _ = response.Body.Close() }()
	partWriter, err := writer.CreatePart(textproto.MIMEHeader{
		"Content-Type": {"application/http"},
		"Content-Id":   {"<response-" + strings.Trim(part.Header.Get("Content-Id"), "<>") + ">"},
	})
	if err != nil {
		return err
	}
	return response.Write(partWriter)
}
