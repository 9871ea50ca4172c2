package evidence

import "time"

// SignIn is what the OAuth metadata of an endpoint behind sign-in says. It is the endpoint's and its
// issuer's own word, and is not scored.
type SignIn struct {
	Endpoint string `json:"endpoint"`
	// AskedAt is the last try. SeenAt is the last that was answered, and so the date of the rest; it is zero if none was.
	AskedAt time.Time `json:"asked_at"`
	SeenAt  time.Time `json:"seen_at,omitzero"`
	// Issuer is the first authorization server that the endpoint names. It is empty when no usable metadata was found.
	Issuer string `json:"issuer,omitempty"`
	// Scopes are those that a client would ask for. MoreScopes counts those left out, as too many or malformed.
	Scopes     []string `json:"scopes,omitempty"`
	MoreScopes int      `json:"more_scopes,omitempty"`
	// PKCE is "s256", "other" or "none". It is empty when the issuer has no metadata of its own.
	PKCE string `json:"pkce,omitempty"`
	// Registration holds "metadata_document" and "dynamic" as the issuer offers them, or else "preset". It is empty when PKCE is.
	Registration []string `json:"registration,omitempty"`
}
