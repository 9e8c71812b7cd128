package fakecloud

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var signatureForm = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=(\w+)/(\d{8})/\S+, ?SignedHeaders=(\S+), ?Signature=(\w+)$`)

// verify checks a Signature Version 4. It returns who signed, or else the name
// and message of AWS's exception.
func (i *Issuer) verify(r *http.Request, body []byte, service string) (role, name, message string) {
	parts := signatureForm.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil {
		return "", "IncompleteSignatureException", "Authorization header is malformed"
	}
	keyID, day, signed, signature := parts[1], parts[2], strings.Split(parts[3], ";"), parts[4]
	role, valid := i.Holder(r.Header.Get("X-Amz-Security-Token"))
	if !valid {
		return "", "ExpiredTokenException", "The security token included in the request is expired"
	}
	for header := range r.Header {
		if header = strings.ToLower(header); strings.HasPrefix(header, "x-amz-") && !slices.Contains(signed, header) {
			return "", "AccessDeniedException", "There were headers present in the request which were not signed"
		}
	}

	canonical := canonicalRequest(r, signed, body)
	scope := []string{day, Region, service, "aws4_request"}
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), strings.Join(scope, "/"), sha256.Sum256([]byte(canonical)))
	sum := []byte("AWS4" + secretOf(keyID))
	for _, part := range append(scope, toSign) {
		mac := hmac.New(sha256.New, sum)
		mac.Write([]byte(part))
		sum = mac.Sum(nil)
	}
	if fmt.Sprintf("%x", sum) != signature || !slices.Contains(signed, "host") {
		return "", "InvalidSignatureException", "The request signature we calculated does not match the signature you provided." +
			"\n\nThe Canonical String for this request should have been\n'" + canonical + "'"
	}
	return role, "", ""
}

func canonicalRequest(r *http.Request, signed []string, body []byte) string {
	// Outside S3, the path on the wire is escaped a second time.
	path, _, _ := strings.Cut(r.RequestURI, "?")
	path = strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(path))
	lines := []string{r.Method, path, strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")}
	for _, name := range signed {
		value := strings.Join(r.Header.Values(name), ",")
		if name == "host" {
			value = r.Host
		}
		lines = append(lines, name+":"+strings.Join(strings.Fields(value), " "))
	}
	return strings.Join(append(lines, "", strings.Join(signed, ";"), fmt.Sprintf("%x", sha256.Sum256(body))), "\n")
}
