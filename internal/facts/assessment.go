package facts

import "github.com/mcpassay/mcpassay/evidence"

// Assessment is all that the checks make of a server.
type Assessment struct {
	Result evidence.Result
	// Findings are the critical ones that are a subject's own, by subject.
	Findings map[string][]evidence.Finding
	// Packages are by subject.
	Packages map[string]Assessed
	// Signals returns the result's as an answer gives them for a subject.
	Signals func(key string) map[evidence.SignalCode]string
}

// Assessed is what the checks make of one package.
type Assessed struct {
	Proof evidence.Proof
	// Answer is nil when the version could not be judged this time.
	Answer *evidence.Answer
	// Advisories are the package's [Package.Catalog], with the ids by which they can be dismissed.
	Advisories []evidence.Advisory
}
