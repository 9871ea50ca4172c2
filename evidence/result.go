package evidence

import "time"

// Verdict is the outcome for a server.
type Verdict string

// A result holds one of the first three verdicts. The others describe a record: see [Record.Standing].
const (
	VerdictVerified         Verdict = "verified"
	VerdictNotVerified      Verdict = "not_verified"
	VerdictInsufficientData Verdict = "insufficient_data"
	VerdictPending          Verdict = "pending"
	VerdictStale            Verdict = "stale"
	VerdictDelisted         Verdict = "delisted"
)

// Status is the outcome of one check.
type Status string

// Skip means that there was nothing to examine, and Error that we could not look.
const (
	Pass    Status = "pass"
	Partial Status = "partial"
	Fail    Status = "fail"
	Skip    Status = "skip"
	Error   Status = "error"
)

// Condition is one of the four conditions of the mark.
type Condition string

// The conditions, in the order in which Result.Unmet lists them.
const (
	ConditionScore      Condition = "score"
	ConditionCritical   Condition = "critical"
	ConditionCoverage   Condition = "coverage"
	ConditionRepository Condition = "repository"
)

// Link says whether the repository is known to be the server's own. It is not scored.
type Link string

// The states of the repository link.
const (
	LinkConfirmed    Link = "confirmed"
	LinkUnconfirmed  Link = "unconfirmed"
	LinkContradicted Link = "contradicted"
)

// Trigger is why a server was checked.
type Trigger string

// The triggers.
const (
	TriggerNew     Trigger = "new"
	TriggerWeekly  Trigger = "weekly"
	TriggerChanged Trigger = "changed"
	TriggerRecheck Trigger = "recheck"
	TriggerForced  Trigger = "forced"
)

// Result is one complete run of the checks.
type Result struct {
	CheckedAt time.Time `json:"checked_at"`
	Method    int       `json:"method"`
	Trigger   Trigger   `json:"trigger"`
	Verdict   Verdict   `json:"verdict"`
	// Score is 100 × Earned / Checked, rounded down.
	Score   int         `json:"score"`
	Earned  float64     `json:"earned"`
	Checked int         `json:"checked"`
	Unmet   []Condition `json:"unmet"`

	RepositoryLink Link `json:"repository_link"`
	// LinkBasis is what decided the link: "provenance", "namespace", "manifest" or "package".
	LinkBasis string `json:"link_basis,omitempty"`

	// Repository and Packages are what the result covers.
	Repository *Repository `json:"repository,omitempty"`
	Packages   []Release   `json:"packages,omitempty"`

	// Publisher is nil in a result of the first release. Neither it nor Signals is scored.
	Publisher *Publisher `json:"publisher,omitempty"`
	Signals   []Signal   `json:"signals,omitempty"`

	Checks      []Check      `json:"checks"`
	ToolChanges *ToolChanges `json:"tool_changes,omitempty"`
	// Decisions are the operator's decisions that bore on the result.
	Decisions []Decision `json:"decisions,omitempty"`
}

// Repository is the repository that a result covers.
type Repository struct {
	URL    string `json:"url"`
	Commit string `json:"commit,omitempty"`
	Stars  int    `json:"stars,omitempty"`
}

// Release is a package of a server, with the version that was checked.
type Release struct {
	Registry string `json:"registry"`
	Name     string `json:"name"`
	// Version is empty when no release was checked. Such a package gets no install snippet.
	Version string `json:"version,omitempty"`
	// NamesServer is set when the package's mcpName or "mcp-name:" line names this server.
	NamesServer bool `json:"names_server,omitempty"`
	// Affected are some of the other versions, such as the listed one, that have a critical advisory.
	Affected []string `json:"affected,omitempty"`
	// BaseURL is set when the package is on another host, and so is not the public one of its name.
	BaseURL string `json:"base_url,omitempty"`
}

// Check is the outcome of one check.
type Check struct {
	ID     string  `json:"id"`
	Status Status  `json:"status"`
	Weight int     `json:"weight"`
	Earned float64 `json:"earned"`
	// Critical is true only on a critical failure.
	Critical bool       `json:"critical"`
	Evidence []Evidence `json:"evidence"`
}

// Evidence is one observation: a code with arguments, so that it can be worded in any language.
// Arguments hold outside text and must be escaped wherever they are shown.
type Evidence struct {
	Code string            `json:"code"`
	Args map[string]string `json:"args,omitempty"`
	// Source is the public address where the observation can be repeated.
	Source string `json:"source,omitempty"`
	// Also holds some of the other addresses that were read, when the observation is of several.
	Also []string `json:"also,omitempty"`
	// Finding identifies a failure for disputes. It changes when the text or fact behind it does.
	Finding string `json:"finding,omitempty"`
	// Dismissed is set when the operator has set the finding aside.
	Dismissed bool `json:"dismissed,omitempty"`
	// Earlier is set on a finding that could not be looked for again, and so stands.
	Earlier bool `json:"earlier,omitempty"`
	// Note is set on an observation that costs no points.
	Note bool `json:"note,omitempty"`
}

// CriticalFailures returns the ids of the checks that failed critically.
func (r *Result) CriticalFailures() []string {
	var ids []string
	for _, c := range r.Checks {
		if c.Critical {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
