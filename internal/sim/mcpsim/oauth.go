package mcpsim

import (
	"encoding/json"
	"net/url"
	"strings"
)

// OAuth is the metadata of an endpoint in the mode [SignIn], and that of its issuer.
type OAuth struct {
	Issuer string
	Scopes []string
	// PKCE holds the issuer's challenge methods, such as S256.
	PKCE []string
	// Dynamic and MetadataDocuments are the ways in which the issuer lets a client register.
	Dynamic, MetadataDocuments bool
}

// Files returns the two documents by their addresses, for a simulated world's files. The resource is the endpoint's whole host.
func (o OAuth) Files(endpoint string) map[string]string {
	split := func(address string) (root, path string) {
		u, err := url.Parse(address)
		if err != nil {
			return address, ""
		}
		return u.Scheme + "://" + u.Host, strings.TrimSuffix(u.Path, "/")
	}
	host, _ := split(endpoint)
	root, path := split(o.Issuer)
	server := map[string]any{
		"issuer": o.Issuer, "authorization_endpoint": root + "/authorize", "token_endpoint": root + "/token",
		"code_challenge_methods_supported": o.PKCE, "client_id_metadata_document_supported": o.MetadataDocuments,
	}
	if o.Dynamic {
		server["registration_endpoint"] = root + "/register"
	}
	// Plain data always encodes.
	ofServer, _ := json.Marshal(server)
	ofResource, _ := json.Marshal(map[string]any{"resource": host, "authorization_servers": []string{o.Issuer}, "scopes_supported": o.Scopes})
	return map[string]string{
		host + "/.well-known/oauth-protected-resource":          string(ofResource),
		root + "/.well-known/oauth-authorization-server" + path: string(ofServer),
	}
}
