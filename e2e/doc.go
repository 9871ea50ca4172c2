// Package e2e tests real binaries from the outside: the workflow, the action, a release's files, and what
// was promised to users of earlier releases. Its tests need the build tag e2e; "make e2e" runs them.
package e2e
