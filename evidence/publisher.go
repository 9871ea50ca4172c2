package evidence

import "time"

// Publisher is who is proved to publish a server. It is not scored.
type Publisher struct {
	// Name is a domain such as "example.com", or an account such as "github.com/acme". It is empty without a proof.
	Name  string         `json:"name"`
	Proof PublisherProof `json:"proof"`
	// Gateway is set when the publisher lists many other people's servers. It then confers no trust.
	Gateway bool `json:"gateway"`
	// Domain is the one that GitHub has verified for an organization.
	Domain string `json:"domain,omitempty"`
	// Date is when the proof was last known to hold. The registry never renews one.
	Date time.Time `json:"date,omitzero"`
}

// PublisherProof is what shows who a publisher is.
type PublisherProof string

// The proofs, strongest first.
const (
	PublisherDomain       PublisherProof = "domain"
	PublisherOrganization PublisherProof = "organization"
	PublisherAccount      PublisherProof = "account"
	PublisherNone         PublisherProof = "none"
)

// Owner is what GitHub said of a login.
type Owner struct {
	// Login is in lower case. ID is 0 when no account has it.
	Login string `json:"login"`
	ID    int64  `json:"id,omitempty"`
	// Domain is set for an organization with a verified one.
	Domain string    `json:"domain,omitempty"`
	At     time.Time `json:"at"`
}
